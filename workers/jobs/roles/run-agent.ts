import PQueue from "p-queue";
import type { Agent } from "@/server/core/agents/agent-file";
import { installCommand } from "@/server/core/agents/harness";
import type { Turn } from "@/server/core/agents/turn";
import { MillwrightError } from "@/server/core/errors";
import type { WorkEvent } from "@/server/core/work/events";
import { handBack, retryLater } from "@/server/core/work/retry";
import { chooseExecutor } from "@/server/models/choose-executor";
import { readThread } from "@/server/runs/read-thread";
import type { AgentHost } from "@/workers/agent/agent-host";
import { promptIndex, TAKEOVER_ID } from "@/workers/agent/conversation";
import { listModels } from "@/workers/agent/model/list-models";
import { runTask } from "@/workers/agent/run-task";
import type { Session } from "@/workers/agent/session";
import type { AgentTask } from "@/workers/agent/task";
import type { AnyJob } from "@/workers/runtime/leased-job";
import { openMeter } from "@/workers/runtime/meter";
import type { Workspace, WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { followAttachments, withAttachments } from "./agent-attachments";
import { agentWorkspace } from "./agent-workspace";
import { openAttendant } from "./attendant";
import { keepSecrets } from "./keep-secrets";

/** A writer's workspace opens while the model thinks, but only after the request has left. */
const OPEN_AFTER_MS = 200;

export interface AgentOptions extends Partial<Pick<AgentHost, "messages" | "onText">> {
  agent: Agent;
  /** The role whose model and budget it uses. */
  role: string;
  thread: string;
  workspace: WorkspaceOptions;
  /** It may be the first to need the dependencies, and can read while they are installed. */
  readsAhead?: boolean;
  model?: Pick<Parameters<typeof chooseExecutor>[0], "id" | "stronger" | "builtIn">;
  /** The issue whose budget it uses. */
  issue?: string | null;
  attempt?: number;
  /** Records tools' results together with the workspace as they left it. */
  checkpoint?: (workspace: Workspace, results: WorkEvent[]) => Promise<unknown>;
  /** Runs before each reply, when all that the agent has done is stored. It may end the work. */
  betweenSteps?: () => Promise<void>;
}

export type AgentResult<Ending> = ({ ending: Ending } | { noVerdict: string }) & {
  workspace: Workspace | undefined;
  /** The last reply's results, which the caller records with the workspace. Empty without a `checkpoint`. */
  results: WorkEvent[];
};

/** These tools are over in an instant, so their results can wait for the rest of the reply and share its checkpoint. */
const QUICK_TOOLS = new Set(["write", "edit", "submit_work"]);

const TAKEOVER =
  "<reminder>The latest steps went round in a loop, so a stronger model takes over here: you. Find out why they failed, and finish the task another way.</reminder>";

/**
 * Has an agent carry on its conversation, journalled and metered. Null means that the work must wait, for a
 * provider, a budget or the stronger model, and that this has been recorded.
 */
export async function runAgent<Ending>(
  job: AnyJob,
  options: AgentOptions,
  task: AgentTask<Ending>,
): Promise<AgentResult<Ending> | null> {
  const { key, signal } = job;
  const { agent, role, thread, issue = null } = options;
  const request = { role, fallback: agent.model, effort: agent.effort, list: listModels, ...options.model };
  const strongerExecutor = (): ReturnType<typeof chooseExecutor> => chooseExecutor({ ...request, stronger: true });
  const [usual, history] = await Promise.all([chooseExecutor(request), readThread({ stream: job.stream, thread })]);
  const isTakenOver = promptIndex(history, TAKEOVER_ID) !== -1;
  const executor = isTakenOver ? await strongerExecutor() : usual;
  const { model, harness } = executor ?? { model: { id: "attended" } };
  const meter = await openMeter(job, { role, issue, model });

  const { projectId = "" } = job.owner;
  const attachments = followAttachments(projectId);
  for (const turn of history) if (turn.kind === "prompt") attachments.hear(turn.text);

  const { open, ifUsed, standIn } = agentWorkspace(job, {
    ...options.workspace,
    image: agent.sandbox.image,
    programs: harness && installCommand(harness),
  });
  const workspace = (): Promise<Workspace> => open().then(attachments.placeIn);
  const timer =
    executor && options.checkpoint ? setTimeout(() => workspace().catch(() => undefined), OPEN_AFTER_MS) : undefined;
  job.onEnd(async () => clearTimeout(timer));

  const logged = (turn: Turn): WorkEvent => ({
    type: "turn",
    data: { thread, work: job.work.id, turn, agent: turn.kind === "prompt" ? agent.version : undefined },
  });
  const results: WorkEvent[] = [];
  // A harness can report twice at once. Checkpoints are stored in order, and none is stored after one that failed.
  const failed = new AbortController();
  const checkpoints = new PQueue({ concurrency: 1 }).on("error", (error) => failed.abort(error));
  async function save(): Promise<void> {
    const due = results.splice(0);
    if (due.length === 0) return;
    await checkpoints.add(async () => options.checkpoint?.(await workspace(), due), { signal: failed.signal });
  }
  const host: AgentHost = {
    history,
    async recordPrompt(turn) {
      attachments.hear(turn.text);
      await save();
      await job.record([logged(turn)]);
    },
    async recordResult(turn, mayHaveWritten) {
      if (!options.checkpoint || (!mayHaveWritten && results.length === 0))
        return void (await job.record([logged(turn)]));
      results.push(logged(turn));
      // Only the built-in loop is sure to come back here, or to end, straight away.
      if (!executor || harness || !QUICK_TOOLS.has(turn.tool)) await save();
    },
    reserve: (call) =>
      save()
        .then(options.betweenSteps)
        .then(() => meter.reserve(call)),
    settle: ({ id }, usage, turn) => meter.settle(id, usage, turn ? [logged(turn)] : []),
    messages: options.messages ?? (() => []),
    onText: options.onText ?? ((text) => job.live(null, text)),
  };

  const promptId = `${key}#${job.owner.retries[key] ?? 0}`;
  const session: Session = {
    agent,
    model,
    harness,
    attendant: executor
      ? undefined
      : openAttendant(job, {
          promptId,
          role,
          thread,
          issue,
          record: (reply) => job.record([logged(reply)]),
          betweenSteps: options.betweenSteps,
        }),
    host,
    workspace,
    standIn: options.readsAhead ? () => standIn().then((bare) => bare && attachments.placeIn(bare)) : undefined,
    promptId,
    issue: issue ?? undefined,
    attempt: options.attempt,
    signal,
  };
  const outcome = await runTask(keepSecrets(job.stream, session), await withAttachments(task, { projectId, agent }));
  clearTimeout(timer);
  if (outcome.kind === "ended") return { ending: outcome.ending, workspace: await ifUsed(), results };
  if (outcome.kind === "no-verdict" && outcome.isLoop && !isTakenOver) {
    const stronger = await strongerExecutor();
    if (stronger && stronger.model.id !== model.id) {
      await host.recordPrompt({ kind: "prompt", id: TAKEOVER_ID, text: TAKEOVER });
      const reason = `The ${role} went round in a loop, so ${stronger.model.id} takes over.`;
      await job.record((_, { at }) => [handBack(key, reason, at)]);
      return null;
    }
  }
  if (outcome.kind === "no-verdict") return { noVerdict: outcome.reason, workspace: await ifUsed(), results };
  if (outcome.kind === "refused") throw new MillwrightError("invalid", outcome.reason);
  await job.record((owner, { at }) => [
    // A reply that the budget cut short has raised no alert yet; the next reservation will.
    outcome.kind === "budget-spent"
      ? handBack(key, "The budget is spent.", at)
      : retryLater(owner, { key, at, reason: outcome.reason, outage: { ...outcome, now: Date.now() } }),
  ]);
  return null;
}

/** The agent's verdict. If it gave none, this records that the work is stuck. */
export async function verdictOrStuck<Ending>(
  job: AnyJob,
  result: AgentResult<Ending> | null,
  issue: string | null = null,
): Promise<Ending | null> {
  if (!result || "ending" in result) return result?.ending ?? null;
  await job.record([{ type: "work.stuck", data: { key: job.key, reason: result.noVerdict, issue } }]);
  return null;
}
