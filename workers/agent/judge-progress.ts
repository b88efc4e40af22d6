import { type Turn, textOf } from "@/server/core/agents/turn";
import { storable } from "@/server/core/text/storable";
import type { AgentOutcome } from "./agent-host";
import { type Exchange, exchangesOf, isMessage, promptIndex, TAKEOVER_ID } from "./conversation";
import { findLoop, type Loop, showLoop } from "./find-loop";
import type { Session } from "./session";
import type { AgentTask, EndingTool } from "./task";

const MAX_MISSES = 3;
const WARN_TURNS_LEFT = 2;
const WARN_AT_ROUND = 3;
const STOP_AT_ROUND = 6;
const CALL_AS_TEXT =
  /<\/?(tool_call|function_call|invoke|tool_use)\b|<function=|\[TOOL_CALLS\]|"(name|tool|function)"\s*:[^\n]{0,80}\s{0,40}"(arguments|parameters|input)"|\b(submit_\w+|give_up)\s?[({]/;

interface Reminder {
  id: string;
  text: string;
  /** It warns of a loop, which an outside agent would not leave by itself. */
  isUrgent: boolean;
}

type AgentProgress<Ending> = { outcome: AgentOutcome<Ending> } | { reminder: Reminder | null };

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
  if (reply.rejected) {
    return `${reply.rejected} Nothing was carried out. Call only the tools that you have, with arguments that are valid JSON and fit their schemas.`;
  }
  if (reply.truncated) {
    return "Your reply was cut off at the limit on output. Carry on in smaller steps, and do not repeat yourself.";
  }
  if (calls.length > 0) return null;
  if (CALL_AS_TEXT.test(textOf(reply))) {
    return `You wrote a tool call as text, so nothing was carried out. Make it again as a real tool call, not in your message. When you are done, ${finish}.`;
  }
  return `Your reply called no tool, so nothing was done and nothing was submitted. Carry on, and when you are done, ${finish}.`;
}

/** Only among the replies that the model still sees: after a compaction it must read some things again. */
function visibleLoop(turns: readonly Turn[], start: number): Loop | null {
  const keptFrom = turns.findLast((turn) => turn.kind === "compaction")?.keepFrom ?? 0;
  return findLoop(exchangesOf(turns.slice(Math.max(start, keptFrom))));
}

function loopWarning(loop: Loop | null): string | null {
  if (!loop?.isAtRoundsEnd || loop.rounds < WARN_AT_ROUND) return null;
  const tools = new Set(loop.cycle.flatMap(({ calls }) => calls.map(({ call }) => call.tool)));
  return `You have made the same calls (${[...tools].join(", ")}) ${loop.rounds} times in a row, with the same results. Another time will change nothing. Read the result again and try something else, or end the work and say what stops you. If this goes on, you will be stopped.`;
}

/** Why the work is going nowhere, if it is. */
function describeLoop(exchanges: Exchange[], loop: Loop | null): string | null {
  if (loop && loop.rounds >= STOP_AT_ROUND) {
    return `did the same ${loop.rounds} times in a row with the same result, though it was warned:\n\n${showLoop(loop)}`;
  }
  const latest = exchanges.slice(-MAX_MISSES);
  const ranOn = ({ reply, calls }: Exchange): boolean =>
    reply.truncated === true && calls.every(({ result }) => result?.isError);
  if (latest.length < MAX_MISSES || !latest.every(ranOn)) return null;
  const part = latest.at(-1)?.reply.parts.at(-1);
  const end = (part?.type === "call" ? JSON.stringify(part.input) : part?.text) || "(empty)";
  return `wrote until its limit on output in three replies in a row, and did nothing. The last ends: ${storable(end.slice(-500))}`;
}

/**
 * Where the session's prompt stands, once every call has its result. It depends on the turns alone. A person's message
 * is a new prompt: an ending from before it no longer counts, and the agent has its turns again. So has a stronger
 * model that takes over.
 */
export function judgeProgress<Ending>(
  turns: readonly Turn[],
  session: Session,
  task: AgentTask<Ending>,
): AgentProgress<Ending> {
  const { promptId, agent } = session;
  const asked = promptIndex(turns, promptId);
  const start = Math.max(asked, turns.findLastIndex(isMessage), promptIndex(turns, TAKEOVER_ID));
  const exchanges = exchangesOf(turns.slice(start));
  for (const exchange of exchanges) {
    const ended = endingOf(exchange, task);
    if (ended) return { outcome: { kind: "ended", ...ended } };
  }
  const last = exchanges.at(-1);
  if (!last) return { reminder: null };
  if (last.reply.refusal) return { outcome: { kind: "no-verdict", reason: last.reply.refusal } };
  // A person's own agent costs the run nothing, and they see it at work.
  const loop = session.attendant ? null : visibleLoop(turns, start);
  const looped = describeLoop(exchanges, loop);
  if (looped) return { outcome: { kind: "no-verdict", reason: `The ${task.role} ${looped}`, isLoop: true } };

  const names = task.endings.filter(({ waits }) => !waits).map(({ name }) => name);
  const wanted = names.join(" or ") || "answer";
  const isMiss = ({ calls }: Exchange): boolean =>
    calls.length === 0 || calls.some(({ call }) => names.includes(call.tool));
  if (exchanges.length >= MAX_MISSES && exchanges.slice(-MAX_MISSES).every(isMiss)) {
    const failed = last.calls.findLast(({ call }) => names.includes(call.tool))?.result?.output;
    const said = failed ?? last.reply.rejected ?? textOf(last.reply);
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
  const aboutLoop = loopWarning(loop);
  const text = [correction(last, finish), aboutLoop, warning].filter(Boolean).join(" ");
  const id = `${promptId}:reminder:${exchangesOf(turns.slice(asked)).length}`;
  return { reminder: text ? { id, text: `<reminder>${text}</reminder>`, isUrgent: aboutLoop !== null } : null };
}
