import type { DescribedTool, Turn } from "@/server/core/agents/turn";
import { storable } from "@/server/core/text/storable";
import { liveTurns, systemOf } from "./conversation";
import { keepBothEnds } from "./tools/cut-output";

/** On the low side for code, so that estimates err upwards. */
export const CHARACTERS_PER_TOKEN = 3.3;
export const TOKENS_PER_IMAGE = 2_000;

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / CHARACTERS_PER_TOKEN);
}

function turnText(turn: Turn): string {
  if (turn.kind === "prompt") return turn.text;
  if (turn.kind === "compaction") return turn.summary;
  if (turn.kind === "result") return turn.output;
  return turn.parts
    .map((part) => (part.type === "call" ? `${part.tool} ${JSON.stringify(part.input)}` : part.text))
    .join("\n");
}

function withoutReasoning(turn: Turn): Turn {
  return turn.kind === "reply" ? { ...turn, parts: turn.parts.filter(({ type }) => type !== "reasoning") } : turn;
}

/** What was said and done, for any model to read, in about `room` characters. Long replies and results are cut first. */
export function transcriptOf(turns: Turn[], room: number): string {
  const share = Math.max(Math.floor(room / turns.length), 2_000);
  const steps = turns.map(withoutReasoning).map((turn) => {
    const isStep = turn.kind === "reply" || turn.kind === "result";
    return `[${turn.kind}]\n${keepBothEnds(turnText(turn), isStep ? share : room)}`;
  });
  return storable(keepBothEnds(steps.join("\n\n"), room));
}

export function turnTokens(turn: Turn): number {
  const images = turn.kind === "result" ? (turn.images?.length ?? 0) : 0;
  return tokensIn(turnText(turn)) + images * TOKENS_PER_IMAGE + 30;
}

/** The next request's input: the provider's last count, plus an estimate of what has come since. */
export function contextSize(turns: readonly Turn[], promptId: string, tools: DescribedTool[]): number {
  const sum = (some: Turn[]): number => some.reduce((total, turn) => total + turnTokens(turn), 0);
  const index = turns.findLastIndex((turn) => turn.kind === "reply" || turn.kind === "compaction");
  const last = turns[index];
  if (last?.kind === "reply" && last.contextTokens > 0) return last.contextTokens + sum(turns.slice(index + 1));
  const fixed = JSON.stringify(tools.map(Object.values));
  return tokensIn(fixed + systemOf(turns)) + 100 + sum(liveTurns(turns, promptId));
}
