import { createHash } from "node:crypto";
import { pool } from "../db/pool";

/** Stores content once, and names it by its hash. Storing it again renews its date, so that it does not expire meanwhile. */
export async function putBlob(bytes: Buffer): Promise<string> {
  const hash = createHash("sha256").update(bytes).digest("hex");
  await pool().query(
    `INSERT INTO "Blob" (hash, bytes) VALUES ($1, $2) ON CONFLICT (hash) DO UPDATE SET "createdAt" = now()`,
    [hash, bytes],
  );
  return hash;
}

export async function readBlob(hash: string): Promise<Buffer | null> {
  const { rows } = await pool().query<{ bytes: Buffer }>(`SELECT bytes FROM "Blob" WHERE hash = $1`, [hash]);
  return rows[0]?.bytes ?? null;
}
