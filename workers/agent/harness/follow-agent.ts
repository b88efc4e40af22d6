import { isDeepStrictEqual } from "node:util";
import { readArguments } from "@/server/core/agents/near-valid/read-calls";
import type { ReplyTurn } from "@/server/core/agents/turn";
import type { AgentOutcome } from "../agent-host";
import { promptIndex, unansweredCalls } from "../conversation";
import { judgeProgress } from "../judge-progress";
import { type ModelCaller, replyTurn } from "../metered-call";
import type { Reply } from "../model/read-reply";
import type { AgentTask } from "../task";
import type { Toolbox } from "../toolbox";
import { keepBothEnds } from "../tools/cut-output";
import { failure, type ToolResult } from "../tools/tool";
import { type Answer, type Relay, relayCall } from "./relay-call";
import { MCP_PREFIX, passedTools, resultsIn, toolNames, type WireRequest } from "./wire-request";

/** What an outside agent's work is recorded against. */
export interface HarnessRun<Ending> extends ModelCaller {
  task: AgentTask<Ending>;
  toolbox: Toolbox;
  /** The agent's own tools are withheld, as they could do more than the role or the contract allows. */
  onlyOurTools: boolean;
}

/** Why the agent's process must stop. With `restart` it is started again, with what the journal has gained. */
export type Halt<Ending> = { outcome: AgentOutcome<Ending> } | { restart: true } | { error: unknown };

async function recordResults<Ending>({ journal, toolbox }: HarnessRun<Ending>, request: WireRequest): Promise<void> {
  const results = resultsIn(request);
  for (const [index, call] of unansweredCalls(journal.turns).entries()) {
    const { output, isError } = results.get(call.id) ?? failure("The agent sent no result.");
    // A call of ours that has no result by now never reached us, whatever the agent says of it.
    const isOurs = toolbox.tools.some(({ name }) => name === call.tool);
    const result = { output: keepBothEnds(output), isError: isError || isOurs };
    // All the calls have run, so a checkpoint with the first result holds the work of all.
    await journal.result(call, { ...result, mayHaveWritten: index === 0 });
  }
}

/** One model request of the agent. A request without tools, such as for a title, is metered but is not a turn. */
export async function followModelCall<Ending>(
  run: HarnessRun<Ending>,
  call: Pick<Relay, "route" | "request" | "betas">,
): Promise<{ answer: Answer; refusal?: string } | Halt<Ending>> {
  const { journal, session, task, model, onlyOurTools } = run;
  const isTurn = Boolean(call.request.tools?.length);
  if (isTurn) {
    await recordResults(run, call.request);
    if (await journal.addMessages("outcome" in judgeProgress(journal.turns, session, task))) return { restart: true };
    const progress = judgeProgress(journal.turns, session, task);
    if ("outcome" in progress) return progress;
    // Only a new process can be told.
    if (progress.reminder?.isUrgent && promptIndex(journal.turns, progress.reminder.id) === -1)
      return { restart: true };
  }
  const tools = passedTools(call.request, onlyOurTools);
  const passed = new Set(tools.flatMap(toolNames));
  let withheld: string | undefined;
  let wasRejected = false;
  const toTurn = (reply: Reply): ReplyTurn | null => {
    wasRejected = reply.rejected !== undefined;
    const named = reply.parts.map((part) => {
      if (part.type !== "call") return part;
      if (onlyOurTools && !passed.has(part.tool)) withheld = part.tool;
      return { ...part, tool: part.tool.replace(MCP_PREFIX, "") };
    });
    const parts = readArguments(named, run.toolbox.tools);
    // It is recorded under the harness's name, so that the built-in loop never sends this reasoning back as its own.
    return isTurn ? replyTurn({ ...reply, parts }, `${session.harness?.kind} ${model.access.id}`, journal.turns) : null;
  };
  const { stop, answer } = await relayCall(run, { ...call, tools, toTurn });
  if (stop) {
    // Ollama answers a prompt that it has cut, and the agent must not act on that reply.
    if (stop.kind === "overflow" && answer.status === 200) return { outcome: { kind: "refused", reason: stop.reason } };
    // An agent can mend some bad requests itself, as by compacting.
    const canMend = stop.kind === "overflow" || (stop.kind === "refused" && answer.status === 400);
    if (!canMend) return { outcome: stop };
    const { apiKey } = model.access;
    const body = apiKey ? Buffer.from(answer.body.toString().replaceAll(apiKey, "[key]")) : answer.body;
    return { answer: { ...answer, body }, refusal: stop.reason };
  }
  // What came before the server's error is not recorded, so the agent must not act on it.
  if (wasRejected) return { restart: true };
  if (withheld === undefined) return { answer };
  await journal.abandonCalls(`Nothing in this reply was carried out, as you do not have the tool "${withheld}".`);
  return { restart: true };
}

/** Carries out only a call that the model made, with the arguments that the model gave. */
export async function followToolCall<Ending>(
  { journal, toolbox }: HarnessRun<Ending>,
  name: string,
  input: unknown,
): Promise<ToolResult> {
  const calls = unansweredCalls(journal.turns).filter(({ tool }) => tool === name);
  const call = calls.find((each) => isDeepStrictEqual(each.input, input)) ?? calls[0];
  if (!call) return failure(`${name} can only be called directly by the model.`);
  const result = await toolbox.carryOut(call);
  // The journal has the result with its images fitted.
  return journal.turns.findLast((turn) => turn.kind === "result") ?? result;
}
