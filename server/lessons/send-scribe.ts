import { MillwrightError } from "@/server/core/errors";
import { event } from "@/server/core/run/events";
import type { Aside } from "@/server/core/run/library-state";
import { readModelSettings } from "@/server/models/model-settings";
import { pool } from "@/server/platform/db/pool";
import { startRun } from "@/server/platform/log/change-run";
import { readProject } from "@/server/projects/read-project";
import { readRun } from "@/server/runs/read-run";
import { UNCLASSIFIED } from "./classify-mistakes";

const SCRIBE = { id: "scribe", name: "The scribe" };
const UNIQUE_VIOLATION = "23505";
/** By then whoever waited for the run has its result, with a usage that the scribe has no part in. */
const QUIET_SECONDS = 30;

const scribing = (where: string): string => `SELECT FROM "ScribeJob" s WHERE ${where}`;
const OF_RUN = `s."runId" = r.id AND s.topic = 'lessons'`;
const OF_PROJECT = `s."projectId" = r."projectId" AND s.topic = 'articles'`;

/** What there is to write for the runs that `where` picks. Unasked, the scribe tries nothing twice. */
async function dueAsides(
  { where, asked }: { where: string; asked: boolean },
  value: unknown,
): Promise<(Aside & { id: string })[]> {
  const { rows } = await pool().query<Aside & { id: string }>(
    `WITH r AS (SELECT id, "projectId", "filedAt" FROM "Run" r WHERE ${where} AND state->'trial' IS NULL AND state->>'survey' IS NOT NULL)
     SELECT id AS "runId", 'lessons' AS topic, id || '-lessons-' || (SELECT count(*) FROM (${scribing(OF_RUN)}) n) AS id FROM r
     WHERE NOT EXISTS (${scribing(`${OF_RUN} AND NOT ended`)})
       AND (EXISTS (${UNCLASSIFIED}) OR ${asked} AND EXISTS (SELECT FROM "Mistake" WHERE "runId" = r.id AND NOT read))
     UNION ALL
     (SELECT DISTINCT ON ("projectId") id, 'articles', "projectId" || '-articles-' || (SELECT count(*) FROM (${scribing(OF_PROJECT)}) n) FROM r
      WHERE NOT EXISTS (${scribing(`${OF_PROJECT} AND (NOT ${asked} OR NOT ended OR problem IS NULL)`)})
        AND NOT EXISTS (SELECT FROM "Article" a WHERE a."projectId" = r."projectId")
      ORDER BY "projectId", "filedAt")`,
    [value],
  );
  return rows;
}

async function fileAside({ id, ...aside }: Aside & { id: string }): Promise<void> {
  const { projectId, title, branch, survey, signed } = await readRun(aside.runId);
  if (!survey) return;
  const { settings: policy } = await readProject(projectId);
  const surveyed = { ...survey, settings: signed?.settings ?? survey.settings };
  const filed = { id, projectId, title, brief: "", branch, policy, autoSign: false, aside, by: SCRIBE };
  await startRun(filed, [event("run.surveyed", surveyed)]).catch((error) => {
    if (error.code !== UNIQUE_VIOLATION) throw error;
  });
}

/** Sends the scribe to the runs that finished in the last week, in the projects that want it. */
export async function sendScribeWhereDue(quietSeconds = QUIET_SECONDS): Promise<void> {
  const models = await readModelSettings();
  // As where every role is attended.
  if (!models.roles.scribe && !models.default) return;
  const where = `status IN ('ready', 'merged', 'cancelled')
    AND "updatedAt" BETWEEN now() - interval '7 days' AND now() - make_interval(secs => $1)
    AND EXISTS (SELECT FROM "Issue" WHERE "runId" = r.id)
    AND EXISTS (SELECT FROM "Project" WHERE id = r."projectId" AND NOT archived)
    AND NOT EXISTS (SELECT FROM "RoleAssignments" c WHERE c."projectId" = r."projectId" AND c.state->>'scribe' = 'false')`;
  for (const aside of await dueAsides({ where, asked: false }, quietSeconds)) await fileAside(aside);
}

/** Sends it to one run now, finished or not, and gives the ids of its jobs on that run. */
export async function sendScribe(runId: string): Promise<string[]> {
  const { trial } = await readRun(runId);
  if (trial) throw new MillwrightError("invalid", "This run is part of a comparison, and teaches the project nothing.");
  const { rows: open } = await pool().query<{ id: string }>(
    `SELECT id FROM "ScribeJob" WHERE "runId" = $1 AND NOT ended`,
    [runId],
  );
  const due = await dueAsides({ where: "id = $1", asked: true }, runId);
  for (const aside of due) await fileAside(aside);
  return [...open, ...due].map(({ id }) => id);
}
