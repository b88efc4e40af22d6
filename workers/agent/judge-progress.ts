import { type Turn, textOf } from "@/server/core/agents/turn";
import type { AgentOutcome } from "./agent-host";
import { type Exchange, exchangesOf, isMessage, promptIndex } from "./conversation";
import type { Session } from "./session";
import type { AgentTask, EndingTool } from "./task";

const MAX_MISSES = 3;
const WARN_TURNS_LEFT = 2;
const CALL_AS_TEXT =
  /<\/?(tool_call|function_call|invoke|tool_use)\b|<function=|\[TOOL_CALLS\]|"(name|tool|function)"\s*:[^\n]{0,80}\s{0,40}"(arguments|parameters|input)"|\b(submit_\w+|give_up)\s?[({]/;

type AgentProgress<Ending> = { outcome: AgentOutcome<Ending> } | { reminder: { id: string; text: string } | null };

function endingOf<Ending>({ reply, calls }: Exchange, task: AgentTask<Ending>): { ending: Ending } | undefined {
  const toolOf = ({ call }: Exchange["calls"][number]): EndingTool<Ending> | undefined =>
    task.endings.find(({ name }) => name === call.tool);
  // Work that is handed in beside a question rests on a guess, so the question counts.
  const waiting = calls.filter((each) => toolOf(each)?.waits);
  for (const each of [...waiting, ...calls]) {
    const { call, result } = each;
    const parsed = toolOf(each)?.schema.safeParse(call.input);
    if (parsed?.success && result?.isError === false) return { ending: parsed.data };
  }
  const text = textOf(reply);
  const isAnswer = calls.length === 0 && text.trim() !== "" && !reply.truncated;
  return isAnswer && task.answer ? { ending: task.answer(text) } : undefined;
}

function correction({ reply, calls }: Exchange, finish: string): string | null {
  if (reply.truncated) return "Your reply was cut off at the limit on output. Carry on in smaller steps.";
  if (calls.length > 0) return null;
  if (CALL_AS_TEXT.test(textOf(reply))) {
    return `You wrote a tool call as text, so nothing was carried out. Make it again as a real tool call, not in your message. When you are done, ${finish}.`;
  }
  return `Your reply called no tool, so nothing was done and nothing was submitted. Carry on, and when you are done, ${finish}.`;
}

/**
 * Where the session's prompt stands, once every call has its result. It depends on the turns alone. A person's message
 * is a new prompt: an ending from before it no longer counts, and the agent has its turns again.
 */
export function judgeProgress<Ending>(
  turns: readonly Turn[],
  session: Session,
  task: AgentTask<Ending>,
): AgentProgress<Ending> {
  const { promptId, agent } = session;
  const asked = promptIndex(turns, promptId);
  const start = Math.max(asked, turns.findLastIndex(isMessage));
  const exchanges = exchangesOf(turns.slice(start));
  for (const exchange of exchanges) {
    const ended = endingOf(exchange, task);
    if (ended) return { outcome: { kind: "ended", ...ended } };
  }
  const last = exchanges.at(-1);
  if (!last) return { reminder: null };

  const names = task.endings.filter(({ waits }) => !waits).map(({ name }) => name);
  const wanted = names.join(" or ") || "answer";
  const isMiss = ({ calls }: Exchange): boolean =>
    calls.length === 0 || calls.some(({ call }) => names.includes(call.tool));
  if (exchanges.length >= MAX_MISSES && exchanges.slice(-MAX_MISSES).every(isMiss)) {
    const said = last.calls.findLast(({ call }) => names.includes(call.tool))?.result?.output ?? textOf(last.reply);
    const reason = `The ${task.role} gave three replies without a valid ${wanted}. The last: ${said.slice(0, 2_000) || "(empty)"}`;
    return { outcome: { kind: "no-verdict", reason } };
  }
  const left = agent.maxTurns - exchanges.length;
  if (left <= 0) {
    const reason = `The ${task.role} used all ${agent.maxTurns} of its turns (maxTurns) without a valid ${wanted}.`;
    return { outcome: { kind: "no-verdict", reason } };
  }
  const finish = names.length > 0 ? `call ${wanted}` : "give your answer";
  const warning =
    left === WARN_TURNS_LEFT ? `You have ${left} replies left. Use the last, at the latest, to ${finish}.` : null;
  const text = [correction(last, finish), warning].filter(Boolean).join(" ");
  const id = `${promptId}:reminder:${exchangesOf(turns.slice(asked)).length}`;
  return { reminder: text ? { id, text: `<reminder>${text}</reminder>` } : null };
}
