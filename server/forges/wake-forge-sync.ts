import { pool } from "@/server/platform/db/pool";
import { wakeJob } from "@/server/platform/queue/wake-jobs";

/** Has a worker read the project's forge now. */
export async function wakeForgeSync(projectId: string, cause: "webhook" | "change"): Promise<void> {
  const change =
    cause === "webhook"
      ? `INSERT INTO "ForgeWatch" ("projectId", "webhookAt") VALUES ($1, now())
         ON CONFLICT ("projectId") DO UPDATE SET "webhookAt" = now()`
      : `UPDATE "ForgeWatch" SET "readAt" = NULL, "retryAt" = NULL, error = NULL WHERE "projectId" = $1`;
  await pool().query(change, [projectId]);
  wakeJob("sync-forge", { projectId });
}
