import type { Run } from "@/server/core/run/state";
import { pool } from "@/server/platform/db/pool";

/** What the project's other unfinished runs may change, by their latest plans. */
export async function claimsOfOtherRuns({ id, projectId }: Run): Promise<{ title: string; claims: string[] }[]> {
  const { rows } = await pool().query<{ title: string; claims: string[] }>(
    `SELECT r.title, jsonb_path_query_array(p.state::jsonb, '$.draft.issues[*].claims[*]') AS claims
     FROM "Run" r, LATERAL (SELECT state FROM "Plan" WHERE "runId" = r.id ORDER BY version DESC LIMIT 1) p
     WHERE r."projectId" = $1 AND r.id <> $2 AND r."endedAt" IS NULL AND r.status <> 'failed' AND r.state->'trial' IS NULL
     ORDER BY r."filedAt" DESC LIMIT 50`,
    [projectId, id],
  );
  return rows;
}
