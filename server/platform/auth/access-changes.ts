import { pool } from "@/server/platform/db/pool";

export const ACCESS_CHANNEL = "access_changed";

/** Has every open stream, in every process, check its caller again. */
export async function announceAccessChange(): Promise<void> {
  await pool().query(`NOTIFY ${ACCESS_CHANNEL}`);
}
