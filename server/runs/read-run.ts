import { MillwrightError } from "@/server/core/errors";
import type { Finding } from "@/server/core/run/findings/state";
import type { Issue } from "@/server/core/run/issues/state";
import type { Run } from "@/server/core/run/state";
import { pool } from "@/server/platform/db/pool";
import type { RunRest } from "@/server/platform/projections/project-run";

type RunParts = Pick<Run, "brief" | "plans"> & { rest: RunRest; issues: Issue[]; findings: Finding[] };

/** A run from its projections. One statement, so that all its parts are of one moment. */
export async function readRun(runId: string): Promise<Run> {
  const all = (table: string, order: string): string =>
    `(SELECT coalesce(json_agg(state ORDER BY ${order}), '[]') FROM "${table}" WHERE "runId" = $1)`;
  const { rows } = await pool().query<RunParts>(
    `SELECT state AS rest, (SELECT text FROM "Brief" WHERE "runId" = $1) AS brief, ${all("Plan", "version")} AS plans,
       ${all("Issue", "key")} AS issues, ${all("Finding", "length(id), id")} AS findings
     FROM "Run" WHERE id = $1`,
    [runId],
  );
  const [row] = rows;
  if (!row) throw new MillwrightError("not-found", `There is no run "${runId}".`);
  return {
    ...row.rest,
    brief: row.brief,
    plans: row.plans,
    issues: Object.fromEntries(row.issues.map((issue) => [issue.contract.key, issue])),
    findings: Object.fromEntries(row.findings.map((finding) => [finding.id, finding])),
  };
}
