import { z } from "zod";
import { addFirstArticles } from "@/server/articles/save-article";
import { event } from "@/server/core/run/events";
import { headOf, issuesInOrder, must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { classifyMistakes, unreadMistakes } from "@/server/lessons/classify-mistakes";
import { readLessons } from "@/server/lessons/read-lessons";
import { readTaxonomy } from "@/server/lessons/read-taxonomy";
import { recordDistillation } from "@/server/lessons/record-distillation";
import { readRun } from "@/server/runs/read-run";
import type { AgentOutcome } from "@/workers/agent/agent-host";
import { distilLessons, writeArticles } from "@/workers/agent/roles/scribe";
import type { Session } from "@/workers/agent/session";
import { type JobContext, openJobContext } from "@/workers/jobs/context/job-context";
import { READING, runToVerdict } from "@/workers/jobs/roles/run-role";
import { defineLeasedJob } from "@/workers/runtime/define-job";
import type { Job } from "@/workers/runtime/job";

/** The latest lessons, which are all that the scribe is shown. Older ones are still merged by their words. */
const MAX_EXISTING = 300;

function ask<Ending>(
  context: JobContext,
  commit: string,
  play: (session: Session) => Promise<AgentOutcome<Ending>>,
): Promise<Ending | null> {
  return runToVerdict(context, { commit, workspace: READING }, play);
}

async function lessons(job: Job<"scribe">, source: Run): Promise<boolean> {
  const { id: runId, projectId } = source;
  await classifyMistakes(runId);
  const mistakes = await unreadMistakes(runId);
  if (mistakes.length === 0) return true;
  const context = await openJobContext(job, [headOf(source)]);
  const input = {
    mistakes,
    taxonomy: readTaxonomy(),
    governance: await context.governance(),
    existing: (await readLessons(projectId)).slice(0, MAX_EXISTING),
    contracts: issuesInOrder(source)
      .map(({ contract }) => contract)
      .filter(({ key }) => mistakes.some(({ issueKey }) => issueKey === key)),
  };
  const distillation = await ask(context, headOf(source), (session) => distilLessons(session, input));
  if (distillation) await recordDistillation({ runId, projectId, distillation });
  return distillation !== null;
}

async function articles(job: Job<"scribe">, { projectId, brief, survey }: Run): Promise<boolean> {
  const { base } = must(survey, "survey");
  const context = await openJobContext(job, []);
  const input = { brief, governance: await context.governance(), files: await context.repository.listFiles(base) };
  const written = await ask(context, base, (session) => writeArticles(session, input));
  if (written) await addFirstArticles({ projectId, drafts: written.articles });
  return written !== null;
}

/** Reads a run from outside it. What it adds to the library can be added twice without harm, as after a crash. */
export const scribe = defineLeasedJob({
  payload: z.object({}),
  standingOnly: true,
  async run(job: Job<"scribe">): Promise<void> {
    const { runId, topic } = must(job.run.aside, "run to read");
    const done = await { lessons, articles }[topic](job, await readRun(runId));
    if (done) await job.record([event("aside.ended", { problem: null })]);
  },
});
