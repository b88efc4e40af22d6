import { pool } from "@/server/platform/db/pool";

export const FORGE_CHANNEL = "millwright_forge";

/** Has a worker read the project's forge now. */
export async function wakeWatcher(projectId: string, cause: "webhook" | "change"): Promise<void> {
  const change =
    cause === "webhook"
      ? `INSERT INTO "ForgeWatch" ("projectId", "webhookAt") VALUES ($1, now())
         ON CONFLICT ("projectId") DO UPDATE SET "webhookAt" = now()`
      : `UPDATE "ForgeWatch" SET "readAt" = NULL, "retryAt" = NULL, error = NULL WHERE "projectId" = $1`;
  await pool().query(`WITH changed AS (${change}) SELECT pg_notify('${FORGE_CHANNEL}', $1)`, [projectId]);
}
