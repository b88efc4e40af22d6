import type { Agent } from "@/server/core/agents/agent-file";
import { installCommand } from "@/server/core/agents/harness";
import type { Turn } from "@/server/core/agents/turn";
import { MillwrightError } from "@/server/core/errors";
import { event, type RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import { issueOf, roleOf, threadOf } from "@/server/core/run/task";
import { chooseExecutor } from "@/server/models/choose-executor";
import { readThread } from "@/server/runs/read-thread";
import type { AgentHost, AgentOutcome } from "@/workers/agent/agent-host";
import type { Role } from "@/workers/agent/built-in-agents";
import type { Session } from "@/workers/agent/session";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { openMeter } from "@/workers/runtime/meter";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { Workspace, WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { openAttendant } from "./attendant";
import { chooseAgent } from "./choose-agent";
import { keepSecrets } from "./keep-secrets";

/** A writer's workspace opens while the model thinks, but only after the request has left. */
const OPEN_AFTER_MS = 200;

export interface RoleOptions {
  commit: string;
  workspace: Pick<WorkspaceOptions, "access" | "dependencies" | "claims" | "regenerated">;
  model?: { id?: string | null; stronger?: boolean };
  /** For an agent that works beside the job's own, in a conversation of its own. */
  part?: { role: Role; thread: string; agent?: Agent };
  attempt?: number;
  /** Records tools' results together with the workspace as they left it. */
  checkpoint?: (workspace: Workspace, results: RunEvent[]) => Promise<unknown>;
  messages?: AgentHost["messages"];
}

type RoleResult<Ending> = ({ ending: Ending } | { noVerdict: string }) & {
  workspace: Workspace | undefined;
  /** The last reply's results, which the caller records with the workspace. Empty without a `checkpoint`. */
  results: RunEvent[];
};

/** Over in an instant, so their results can wait for the rest of the reply and share its checkpoint. */
const QUICK_TOOLS = new Set(["write", "edit", "submit_work"]);

/**
 * Has the job's agent carry on its conversation, journalled and metered. Null means that the work must wait, for a
 * provider or a budget, and that this has been recorded.
 */
export async function runRole<Ending>(
  context: JobContext,
  options: RoleOptions,
  play: (session: Session) => Promise<AgentOutcome<Ending>>,
): Promise<RoleResult<Ending> | null> {
  const { job } = context;
  const { key, task, signal } = job;
  const role = options.part?.role ?? (must(roleOf(task), "role") as Role);
  const thread = options.part?.thread ?? must(threadOf(task), "conversation");
  const agent = options.part?.agent ?? (await chooseAgent(context, role));
  const [executor, history] = await Promise.all([
    chooseExecutor({
      role,
      fallback: agent.model,
      ...options.model,
      id: options.model?.id ?? job.run.trial?.models[role],
      builtIn: Boolean(options.part || options.model?.id),
    }),
    readThread({ stream: job.stream, thread }),
  ]);
  const { model, harness } = executor ?? { model: { id: "attended" } };
  const meter = await openMeter(job, { role, model });

  let opening: Promise<Workspace> | undefined;
  const workspace = (): Promise<Workspace> => {
    opening ??= openWorkspace({
      ...context.workspaceOptions(options.commit),
      ...options.workspace,
      image: agent.sandbox.image,
      programs: harness && installCommand(harness),
    });
    return opening;
  };
  const timer =
    executor && options.checkpoint ? setTimeout(() => workspace().catch(() => undefined), OPEN_AFTER_MS) : undefined;
  job.onEnd(async () => {
    clearTimeout(timer);
    await (await opening)?.close();
  });

  const logged = (turn: Turn): RunEvent =>
    event("turn", { thread, work: job.work.id, turn, agent: turn.kind === "prompt" ? agent.version : undefined });
  const results: RunEvent[] = [];
  const save = async (): Promise<unknown> =>
    results.length > 0 && options.checkpoint?.(await workspace(), results.splice(0));
  const host: AgentHost = {
    history,
    recordPrompt: (turn) => save().then(async () => void (await job.record([logged(turn)]))),
    async recordResult(turn, mayHaveWritten) {
      if (!options.checkpoint || (!mayHaveWritten && results.length === 0))
        return void (await job.record([logged(turn)]));
      results.push(logged(turn));
      // Only the built-in loop is sure to come back here, or to end, straight away.
      if (!executor || harness || !QUICK_TOOLS.has(turn.tool)) await save();
    },
    reserve: (call) => save().then(() => meter.reserve(call)),
    settle: ({ id }, usage, turn) => meter.settle(id, usage, turn ? [logged(turn)] : []),
    messages: options.messages ?? (() => []),
    onText: (text) => job.live(null, text),
  };

  const promptId = `${key}#${job.run.retries[key] ?? 0}`;
  const session: Session = {
    agent,
    model,
    harness,
    attendant: executor
      ? undefined
      : openAttendant(job, { promptId, role, thread, record: (reply) => job.record([logged(reply)]) }),
    host,
    workspace,
    promptId,
    issue: issueOf(task) ?? undefined,
    attempt: options.attempt,
    signal,
  };
  const outcome = await play(keepSecrets(job.stream, session));
  clearTimeout(timer);
  if (outcome.kind === "ended") return { ending: outcome.ending, workspace: await opening, results };
  if (outcome.kind === "no-verdict") return { noVerdict: outcome.reason, workspace: await opening, results };
  if (outcome.kind === "refused") throw new MillwrightError("invalid", outcome.reason);
  await job.record((run, { at }) => {
    // A reply that the budget cut short has raised no alert yet; the next reservation will.
    if (outcome.kind === "budget-spent")
      return [event("work.delayed", { key, reason: "The budget is spent.", until: at, fault: false })];
    const backOff = Math.min(60_000, 1000 * 2 ** (run.work[key]?.delay?.faults ?? 0));
    return [
      event("work.delayed", {
        key,
        reason: outcome.reason,
        until: at + Math.max(backOff, outcome.retryAt - Date.now()),
        fault: !outcome.named,
      }),
    ];
  });
  return null;
}

/** As `runRole`, for the roles whose lack of a verdict goes to a person. */
export async function runToVerdict<Ending>(...args: Parameters<typeof runRole<Ending>>): Promise<Ending | null> {
  const result = await runRole(...args);
  if (result?.workspace && result.results.length > 0) await args[1].checkpoint?.(result.workspace, result.results);
  if (!result || "ending" in result) return result?.ending ?? null;
  const { job } = args[0];
  await job.record([event("work.stuck", { key: job.key, reason: result.noVerdict, issue: issueOf(job.task) })]);
  return null;
}

/** For agents that only read, and so need not wait for set-up. */
export const READING = { access: "read-only", dependencies: false } as const;
