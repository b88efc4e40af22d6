import { MillwrightError } from "@/server/core/errors";
import { runLimit } from "@/server/core/run/budgets";
import type { ScribeEvent, ScribeOrder } from "@/server/core/scribe/scribe-job";
import { readModelSettings } from "@/server/models/model-settings";
import { pickedModel } from "@/server/models/picked-model";
import { pool } from "@/server/platform/db/pool";
import { prisma } from "@/server/platform/db/prisma";
import { startOwner } from "@/server/platform/log/change-owner";
import { readProject } from "@/server/projects/read-project";
import { readRun } from "@/server/runs/read-run";
import { UNCLASSIFIED } from "./classify-mistakes";

type DueJob = Pick<ScribeOrder, "id" | "runId" | "topic">;

/** The scribe waits this long after a run's last event, so that the usage which the run reports leaves out its calls. */
const QUIET_SECONDS = 30;

const jobs = (where: string): string => `SELECT FROM "ScribeJob" s WHERE ${where}`;
const OF_RUN = `s."runId" = r.id AND s.topic = 'lessons'`;
const OF_PROJECT = `s."projectId" = r."projectId" AND s.topic = 'articles'`;

/** What there is to write for the runs that `where` picks. Unasked, the scribe tries nothing twice. */
async function dueJobs({ where, asked }: { where: string; asked: boolean }, value: unknown): Promise<DueJob[]> {
  const { rows } = await pool().query<DueJob>(
    `WITH r AS (SELECT id, "projectId", "filedAt" FROM "Run" r WHERE ${where} AND state->'trial' IS NULL AND state->>'survey' IS NOT NULL)
     SELECT id AS "runId", 'lessons' AS topic, id || '-lessons-' || (SELECT count(*) FROM (${jobs(OF_RUN)}) n) AS id FROM r
     WHERE NOT EXISTS (${jobs(`${OF_RUN} AND NOT ended`)})
       AND (EXISTS (${UNCLASSIFIED}) OR ${asked} AND EXISTS (SELECT FROM "Mistake" WHERE "runId" = r.id AND NOT read))
     UNION ALL
     (SELECT DISTINCT ON ("projectId") id, 'articles', "projectId" || '-articles-' || (SELECT count(*) FROM (${jobs(OF_PROJECT)}) n) FROM r
      WHERE NOT EXISTS (${jobs(`${OF_PROJECT} AND (NOT ${asked} OR NOT ended OR problem IS NULL)`)})
        AND NOT EXISTS (SELECT FROM "Article" a WHERE a."projectId" = r."projectId")
      ORDER BY "projectId", "filedAt")`,
    [value],
  );
  return rows;
}

async function startJob(due: DueJob): Promise<void> {
  const { projectId, survey, signed } = await readRun(due.runId);
  if (!survey) return;
  const { settings: policy } = await readProject(projectId);
  const { base, governance } = survey;
  const { settings } = signed ?? survey;
  const order = { ...due, projectId, policy, settings, base, governance, limit: runLimit({ policy, survey, signed }) };
  await startOwner<ScribeEvent>(order, [{ type: "scribe.sent", data: order }]);
}

/** Sends the scribe to the runs that finished in the last week, in the projects that want it. */
export async function sendScribeWhereDue(quietSeconds = QUIET_SECONDS): Promise<void> {
  const models = await readModelSettings();
  // The scribe may have no model, as in an instance where every role is attended.
  if (!models.roles.scribe && !models.default && !(await pickedModel())) return;
  const where = `status IN ('ready', 'merged', 'cancelled')
    AND "updatedAt" BETWEEN now() - interval '7 days' AND now() - make_interval(secs => $1)
    AND EXISTS (SELECT FROM "Issue" WHERE "runId" = r.id)
    AND EXISTS (SELECT FROM "Project" WHERE id = r."projectId" AND NOT archived)
    AND NOT EXISTS (SELECT FROM "RoleAssignments" c WHERE c."projectId" = r."projectId" AND c.state->>'scribe' = 'false')`;
  for (const job of await dueJobs({ where, asked: false }, quietSeconds)) await startJob(job);
}

/** Sends it to one run now, finished or not, and gives the ids of its jobs on that run. */
export async function sendScribe(runId: string): Promise<string[]> {
  const { trial } = await readRun(runId);
  if (trial) throw new MillwrightError("invalid", "This run is part of a comparison, and teaches the project nothing.");
  const open = await prisma().scribeJob.findMany({ where: { runId, ended: false } });
  const due = await dueJobs({ where: "id = $1", asked: true }, runId);
  for (const job of due) await startJob(job);
  return [...open, ...due].map(({ id }) => id);
}
