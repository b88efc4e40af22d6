import { throwIfUnavailable } from "@/server/core/errors";
import { checksSetup, judgeReadiness, namedIssues, type ReadinessFacts } from "@/server/core/readiness/judge-readiness";
import { event } from "@/server/core/run/events";
import { hasProposedSetup } from "@/server/core/run/plan/setup-agent";
import { chooseExecutor } from "@/server/models/choose-executor";
import { listModels } from "@/workers/agent/model/list-models";
import { type JobContext, openJobContext } from "@/workers/jobs/context/job-context";
import { stillOpen } from "@/workers/jobs/forge/hear-news";
import { withForge } from "@/workers/jobs/forge/project-forge";
import { chooseAgent } from "@/workers/jobs/roles/choose-agent";
import type { Job } from "@/workers/runtime/leased-job";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";

/** Whether a model or a person's own agent can do the set-up agent's work. */
async function hasSetupAgent(context: JobContext): Promise<boolean> {
  const { model } = await chooseAgent(context, "setup");
  const chosen = await chooseExecutor({ role: "setup", fallback: model, list: listModels }).then(
    () => true,
    throwIfUnavailable,
  );
  return chosen === true;
}

/** The base's gates start at the same time, and share what this installs. A failure that the set-up agent may mend blocks nothing. */
async function trySetup(job: Job<"readiness">): Promise<ReadinessFacts["setupFailure"]> {
  const context = await openJobContext(job);
  const workspace = await openWorkspace(context.workspaceOptions(context.survey.base));
  job.onEnd(workspace.close);
  const { setupFailure } = workspace;
  return setupFailure && hasProposedSetup(job.run) && (await hasSetupAgent(context)) ? null : setupFailure;
}

/** Looks up what code needs to judge a brief: the issues that it waits for, and whether the base can be set up. */
export function readiness(job: Job<"readiness">): Promise<void> {
  const { run } = job;
  async function judge(openIssues: number[]): Promise<void> {
    const setupFailure = openIssues.length === 0 && checksSetup(run) ? await trySetup(job) : null;
    await job.record([event("readiness.checked", judgeReadiness(run, { openIssues, setupFailure }))]);
  }
  const named = namedIssues(run);
  return named.length > 0 ? withForge(job, async (forge) => judge(await stillOpen(forge, named))) : judge([]);
}
