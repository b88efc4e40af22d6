import type { CheckReport } from "@/server/core/check/check-report";
import { storable } from "@/server/core/text/storable";
import { pool } from "@/server/platform/db/pool";
import { cancelJob } from "@/server/platform/log/watch";
import { LEASE_MS } from "@/server/platform/queue/leases";

/** A check whose worker has died is no longer renewed. */
const IS_RUNNING = `c.status = 'running' AND c."seenAt" > now() - interval '${2 * LEASE_MS} milliseconds'`;

export interface ProjectCheck {
  /** `interrupted`: its worker stopped or died. */
  status: "running" | "done" | "stopped" | "interrupted";
  startedAt: Date;
  /** Null until the repository has been read. */
  progress: CheckReport | null;
  /** Of the last check that was done, which may be an earlier one. */
  result: CheckReport | null;
  resultAt: Date | null;
}

export interface CheckId {
  projectId: string;
  checkId: string;
}

export async function readCheck(projectId: string): Promise<ProjectCheck | null> {
  const { rows } = await pool().query<ProjectCheck>(
    `SELECT CASE WHEN ${IS_RUNNING} OR status <> 'running' THEN status ELSE 'interrupted' END AS status,
       "startedAt", progress, result, "resultAt"
     FROM "ProjectCheck" c WHERE "projectId" = $1`,
    [projectId],
  );
  return rows[0] ?? null;
}

export async function readCheckOutput(projectId: string): Promise<string> {
  const query = `SELECT output FROM "ProjectCheck" WHERE "projectId" = $1`;
  return (await pool().query<{ output: string }>(query, [projectId])).rows[0]?.output ?? "";
}

/** False if another check of the project is running. */
export async function beginCheck({ projectId, checkId }: CheckId): Promise<boolean> {
  const { rowCount } = await pool().query(
    `INSERT INTO "ProjectCheck" AS c ("projectId", "checkId", status, "startedAt", "seenAt", output)
     VALUES ($1, $2, 'running', now(), now(), '')
     ON CONFLICT ("projectId") DO UPDATE
       SET "checkId" = $2, status = 'running', "startedAt" = now(), "seenAt" = now(), progress = NULL, output = ''
       WHERE NOT (${IS_RUNNING})`,
    [projectId, checkId],
  );
  return rowCount === 1;
}

/** Renews a running check, and stores what is given. False if it has been stopped or replaced. */
export async function updateCheck(
  { projectId, checkId }: CheckId,
  news: { status?: "done" | "interrupted"; report?: CheckReport; output?: string },
): Promise<boolean> {
  const { status = "running", report, output } = news;
  const { rowCount } = await pool().query(
    `UPDATE "ProjectCheck" SET status = $3, "seenAt" = now(), output = coalesce($5, output),
       progress = CASE WHEN $3 <> 'done' THEN coalesce($4::json, progress) END,
       result = CASE WHEN $3 = 'done' THEN $4::json ELSE result END,
       "resultAt" = CASE WHEN $3 = 'done' THEN now() ELSE "resultAt" END
     WHERE "projectId" = $1 AND "checkId" = $2 AND status = 'running'`,
    [projectId, checkId, status, report ? JSON.stringify(report) : null, output ? storable(output) : null],
  );
  return rowCount === 1;
}

export async function stopCheck(projectId: string): Promise<void> {
  const { rows } = await pool().query<{ checkId: string }>(
    `UPDATE "ProjectCheck" SET status = 'stopped' WHERE "projectId" = $1 AND status = 'running' RETURNING "checkId"`,
    [projectId],
  );
  for (const { checkId } of rows) await cancelJob(checkId);
}

export async function forgetCheck(projectId: string): Promise<void> {
  await stopCheck(projectId);
  await pool().query(`DELETE FROM "ProjectCheck" WHERE "projectId" = $1`, [projectId]);
}
