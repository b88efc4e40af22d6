import type { RunStatus } from "@/server/core/run/state";
import { pool } from "@/server/platform/db/pool";

/** Runs that are neither over nor ready for approval, and any that changed in the last `withinMs`. Oldest first. */
export async function listUnfinished(
  projectIds: string[] | null,
  withinMs: number,
): Promise<{ runId: string; status: RunStatus }[]> {
  const { rows } = await pool().query<{ runId: string; status: RunStatus }>(
    `SELECT id AS "runId", status FROM "Run"
     WHERE (status NOT IN ('ready', 'merged', 'cancelled', 'failed', 'compared') OR "updatedAt" > now() - make_interval(secs => $2))
       AND state->'trial' IS NULL AND ($1::text[] IS NULL OR "projectId" = ANY($1))
     ORDER BY "filedAt"`,
    [projectIds, withinMs / 1000],
  );
  return rows;
}
