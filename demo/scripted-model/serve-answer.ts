import { randomBytes } from "node:crypto";
import type { TokenUsage } from "@/server/core/models/usage";
import { CHARACTERS_PER_TOKEN } from "./count-tokens";
import { halves, type Served } from "./protocol";
import type { CallRoute, ModelCall } from "./provider-server";
import type { ScriptedAnswer } from "./script";

type Output = Pick<Served, "reasoning" | "text" | "calls">;

const UNSCRIPTED_REASONING = "Thinking it over.";

function lengthOf({ reasoning, text, calls }: Output): number {
  return calls.reduce((sum, { json }) => sum + json.length, reasoning.length + text.length);
}

function cutTo(length: number, output: Output): Output {
  let left = length;
  const take = (whole: string): string => {
    const part = whole.slice(0, left);
    left -= part.length;
    return part;
  };
  const [reasoning, text] = [take(output.reasoning), take(output.text)];
  return { reasoning, text, calls: output.calls.flatMap((call) => (left ? [{ ...call, json: take(call.json) }] : [])) };
}

function inputCounts(
  route: CallRoute,
  call: ModelCall,
  given: Partial<TokenUsage> = {},
): Omit<TokenUsage, "outputTokens"> {
  const cached = route.cache?.(call);
  // The cache's counts would not add up with the script's.
  const isScripted = Object.keys(given).some((key) => key !== "outputTokens");
  const { cacheReadTokens = 0, cacheWriteTokens = 0, hourCacheWriteTokens } = (!isScripted && cached) || {};
  return {
    inputTokens: Math.max(call.inputTokens, cacheReadTokens + cacheWriteTokens),
    cacheReadTokens,
    cacheWriteTokens,
    ...(hourCacheWriteTokens ? { hourCacheWriteTokens } : {}),
  };
}

/** What the model makes of a script's answer: it thinks if asked to, stops at the limit, and is counted. */
export function serveAnswer(answer: ScriptedAnswer, route: CallRoute, call: ModelCall): Served {
  const id = randomBytes(8).toString("hex");
  const thinks = route.thinks?.(call) ?? call.model.alwaysThinks;
  const { text = "", reasoning = thinks ? UNSCRIPTED_REASONING : "", refusal, failure } = answer;
  const calls = (answer.calls ?? []).map(({ input, ...named }, index) => ({
    ...named,
    id: `call_${id}_${index}`,
    json: typeof input === "string" ? input : JSON.stringify(input),
  }));
  const whole = { reasoning, text, calls };
  const limit = Math.min(call.request.maxOutputTokens ?? Infinity, call.model.outputLimit);
  const unwritten = answer.atOutputLimit ? (halves(calls.at(-1)?.json ?? "")[1]?.length ?? 0) : 0;
  const room = Math.min(limit * CHARACTERS_PER_TOKEN, lengthOf(whole) - unwritten);
  const isCut = answer.atOutputLimit || room < lengthOf(whole);
  const outputTokens = Math.min(limit, Math.ceil(room / CHARACTERS_PER_TOKEN) + 1);
  return {
    ...(isCut ? cutTo(room, whole) : whole),
    id,
    model: call.request.model,
    usage: { ...inputCounts(route, call, answer.usage), outputTokens, ...answer.usage },
    ending: refusal !== undefined ? "refusal" : isCut ? "output limit" : "done",
    refusal,
    failure,
    call,
  };
}
