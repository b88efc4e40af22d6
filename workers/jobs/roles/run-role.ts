import type { Agent } from "@/server/core/agents/agent-file";
import type { Role } from "@/server/core/library/roles";
import { must } from "@/server/core/run/lookup";
import { targetTips } from "@/server/core/run/shipping/upstream";
import { issueOf, threadOf } from "@/server/core/run/task";
import { withBackground } from "@/workers/agent/roles/background";
import { withWorkspaceNotes } from "@/workers/agent/roles/workspace-notes";
import type { AgentTask } from "@/workers/agent/task";
import { withBrowser } from "@/workers/agent/tools/browser-tool";
import { withPackageTools } from "@/workers/agent/tools/package-tools";
import type { JobContext } from "@/workers/jobs/context/job-context";
import type { History, WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { backgroundFor } from "./background";
import { chooseAgent } from "./choose-agent";
import { outsideFor } from "./outside-for";
import { type AgentOptions, type AgentResult, runAgent, verdictOrStuck } from "./run-agent";

export interface RoleOptions
  extends Pick<AgentOptions, "attempt" | "readsAhead" | "checkpoint" | "messages" | "betweenSteps"> {
  commit: string;
  /** Where `commit` holds a change: what git shows it against. */
  change?: Pick<History, "base" | "isUncommitted">;
  /** Without this, the agent may write, and has the dependencies. */
  workspace?: Partial<WorkspaceOptions>;
  model?: { id?: string | null; stronger?: boolean };
  /** For an agent that works beside the job's own, in a conversation of its own. */
  part?: { thread: string; agent?: Agent };
}

function historyOf({ job: { run }, survey }: JobContext): History {
  return { branch: survey.defaultBranch, tips: targetTips(run), tagsAsOf: run.filedAt };
}

/** `runAgent` for the work of a run, with the agent, model, workspace and background that the run has for the role. */
export async function runRole<Ending>(
  context: JobContext,
  { commit, change, workspace, model, part, ...options }: RoleOptions,
  task: AgentTask<Ending>,
): Promise<AgentResult<Ending> | null> {
  const { job } = context;
  const role = task.role as Role;
  const forRole: AgentOptions = {
    attempt: "attempt" in job.task ? job.task.attempt : undefined,
    ...options,
    role,
    agent: part?.agent ?? (await chooseAgent(context, role)),
    thread: part?.thread ?? must(threadOf(job.task), "conversation"),
    issue: issueOf(job.task),
    model: { ...model, id: model?.id ?? job.run.trial?.models[role], builtIn: Boolean(part || model?.id) },
    workspace: { ...context.workspaceOptions(commit), history: { ...historyOf(context), ...change }, ...workspace },
  };
  const { outside, workspace: equipped } = await outsideFor(job, role, forRole.workspace);
  const withTools = withBrowser({ ...withPackageTools(task), outside }, context.settings);
  const told = withWorkspaceNotes(withTools, equipped, (job.run.signed ?? job.run).baseline ?? {});
  return runAgent(job, { ...forRole, workspace: equipped }, withBackground(told, await backgroundFor(context, role)));
}

/** As `runRole`, for the roles whose lack of a verdict goes to a person. */
export async function runToVerdict<Ending>(...args: Parameters<typeof runRole<Ending>>): Promise<Ending | null> {
  const [{ job }, { checkpoint }] = args;
  const result = await runRole(...args);
  if (result?.workspace && result.results.length > 0) await checkpoint?.(result.workspace, result.results);
  return verdictOrStuck(job, result, issueOf(job.task));
}
