import type { PromptTurn, ReplyTurn, ResultTurn, ToolCall, Turn } from "@/server/core/agents/turn";

/** A reply with its calls. Results follow their calls in order, so they pair up by position. */
export interface Exchange {
  reply: ReplyTurn;
  calls: { call: ToolCall; result: ResultTurn | undefined }[];
}

export function exchangesOf(turns: readonly Turn[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const turn of turns) {
    if (turn.kind === "reply") {
      const calls = turn.parts.flatMap((part) => (part.type === "call" ? { call: part, result: undefined } : []));
      exchanges.push({ reply: turn, calls });
    } else if (turn.kind === "result") {
      const waiting = exchanges.at(-1)?.calls.find(({ call, result }) => !result && call.id === turn.callId);
      if (waiting) waiting.result = turn;
    }
  }
  return exchanges;
}

export function unansweredCalls(turns: readonly Turn[]): ToolCall[] {
  const lastReply = turns.findLastIndex((turn) => turn.kind === "reply");
  const [exchange] = exchangesOf(turns.slice(Math.max(lastReply, 0)));
  return exchange?.calls.flatMap(({ call, result }) => (result ? [] : call)) ?? [];
}

export function promptIndex(turns: readonly Turn[], id: string): number {
  return turns.findIndex((turn) => turn.kind === "prompt" && turn.id === id);
}

/** The id of the prompt with which the stronger model takes over a conversation that went round in a loop. */
export const TAKEOVER_ID = "stronger-model";

export function isMessage(turn: Turn): turn is PromptTurn {
  return turn.kind === "prompt" && turn.isMessage === true;
}

/** The turns up to the latest reply, which are all that a model has been sent. */
export function answeredTurns(turns: readonly Turn[]): Turn[] {
  return turns.slice(0, turns.findLastIndex(({ kind }) => kind === "reply") + 1);
}

/** The turns that are sent: after a compaction, the first and the current prompt, its summary and what it kept. */
export function liveTurns(turns: readonly Turn[], promptId: string): Turn[] {
  const compaction = turns.findLast((turn) => turn.kind === "compaction");
  if (!compaction) return [...turns];
  const current = promptIndex(turns, promptId);
  const prompts = turns.filter((_, index) => index < compaction.keepFrom && (index === 0 || index === current));
  return [...prompts, compaction, ...turns.slice(compaction.keepFrom).filter((turn) => turn.kind !== "compaction")];
}

export function systemOf(turns: readonly Turn[]): string | undefined {
  return turns.findLast((turn): turn is PromptTurn => turn.kind === "prompt" && turn.system !== undefined)?.system;
}
