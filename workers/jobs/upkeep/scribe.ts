import { z } from "zod";
import { assignedAgent } from "@/server/agents/project-library";
import { addFirstArticles } from "@/server/articles/save-article";
import { headOf, issuesInOrder } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { SCRIBE_TASK, ScribeEvent, ScribeJob } from "@/server/core/scribe/scribe-job";
import { classifyMistakes, readTaxonomy, unreadMistakes } from "@/server/lessons/classify-mistakes";
import { readLessons } from "@/server/lessons/read-lessons";
import { recordDistillation } from "@/server/lessons/record-distillation";
import { readRun } from "@/server/runs/read-run";
import { withBackground } from "@/workers/agent/roles/background";
import { articlesTask, lessonsTask } from "@/workers/agent/roles/scribe";
import type { AgentTask } from "@/workers/agent/task";
import { openProjectContext, type ProjectContext } from "@/workers/jobs/context/job-context";
import { READING } from "@/workers/jobs/roles/agent-workspace";
import { runAgent, verdictOrStuck } from "@/workers/jobs/roles/run-agent";
import type { AnyJob, LeasedJob } from "@/workers/runtime/leased-job";

/** The latest lessons, which are all that the scribe is shown. Older ones are still merged by their words. */
const MAX_EXISTING = 300;

type ScribeWork = AnyJob<ScribeJob, ScribeEvent, typeof SCRIBE_TASK>;

async function ask<Ending>(
  job: ScribeWork,
  context: ProjectContext,
  commit: string,
  task: AgentTask<Ending>,
): Promise<Ending | null> {
  const agent = await assignedAgent(job.owner.projectId, "scribe");
  const workspace = { ...context.workspaceOptions(commit), ...READING };
  const informed = withBackground(task, { governance: await context.governance() });
  return verdictOrStuck(job, await runAgent(job, { agent, role: "scribe", thread: "scribe", workspace }, informed));
}

async function lessons(job: ScribeWork, source: Run): Promise<boolean> {
  const { id: runId, projectId } = source;
  await classifyMistakes(runId);
  const mistakes = await unreadMistakes(runId);
  if (mistakes.length === 0) return true;
  const context = await openProjectContext(job, job.owner, [headOf(source)]);
  const input = {
    mistakes,
    taxonomy: readTaxonomy(),
    existing: (await readLessons(projectId)).slice(0, MAX_EXISTING),
    contracts: issuesInOrder(source)
      .map(({ contract }) => contract)
      .filter(({ key }) => mistakes.some(({ issueKey }) => issueKey === key)),
  };
  const distillation = await ask(job, context, headOf(source), lessonsTask(input));
  if (distillation) await recordDistillation({ runId, projectId, distillation });
  return distillation !== null;
}

async function articles(job: ScribeWork, { brief }: Run): Promise<boolean> {
  const { projectId, base } = job.owner;
  const context = await openProjectContext(job, job.owner);
  const written = await ask(job, context, base, articlesTask(brief, await context.repository.listFiles(base)));
  if (written) await addFirstArticles({ projectId, drafts: written.articles });
  return written !== null;
}

/** Reads a run from outside it. What it adds to the library can be added twice without harm, as after a crash. */
export const scribe: LeasedJob<ScribeWork> = {
  payload: z.object({}),
  standingOnly: true,
  async run(job: ScribeWork): Promise<void> {
    const { runId, topic } = job.owner;
    const done = await { lessons, articles }[topic](job, await readRun(runId));
    if (done) await job.record([{ type: "scribe.ended", data: { problem: null } }]);
  },
};
