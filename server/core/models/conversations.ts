// A model of agents' conversations. The default budgets and a plan's expected cost are worked out from it.
import type { ModelEndpoint } from "./endpoint";
import { makerOf } from "./maker";
import { parseModelId } from "./model-id";
import { dearestPrice, type Pricing } from "./price";
import { NO_USAGE, type TokenUsage } from "./usage";

export interface Conversation {
  /** Tokens in the first request: instructions, tools and the task. */
  opening: number;
  /** Tokens that a turn adds, with its reply and its tools' results. */
  growth: number;
  /** Tokens in a reply, with its thinking. */
  output: number;
  /** The turns of each sitting: the first go, and then each fix or further review. The cache lapses between them. */
  sittings: number[];
  /** Its cache is written for an hour, since it waits for gates. */
  waits: boolean;
}

/** A conversation is compacted by this size, whatever its model's window. */
export const COMPACT_AT = 200_000;
export const KEPT_BY_COMPACTION = 20_000;
export const SUMMARY_TOKENS = 4_000;
/** What a hosted model's reply may have, apart from its thinking. */
export const OUTPUT_LIMIT = 32_000;

const coder = (...sittings: number[]): Conversation => ({
  opening: 12_000,
  growth: 2_000,
  output: 700,
  sittings,
  waits: true,
});
const judge = (...sittings: number[]): Conversation => ({
  opening: 15_000,
  growth: 3_000,
  output: 1_000,
  sittings,
  waits: false,
});

/** The conversations of one issue, by role. */
export const ISSUES = {
  small: { coder: coder(10), reviewer: judge(4) },
  ordinary: { coder: coder(40, 8), reviewer: judge(10, 3), verifier: judge(5) },
  long: { coder: coder(100, 15), reviewer: judge(20, 5), verifier: judge(10) },
} satisfies Record<string, Record<string, Conversation>>;

/** The review of a whole run. */
export const LAST_REVIEW = { small: judge(4), ordinary: judge(15) };

/** Each call of the conversation, as a provider with a cache counts it, or one without. */
export function callsOf({ opening, growth, output, sittings, waits }: Conversation, isCached = true): TokenUsage[] {
  const calls: TokenUsage[] = [];
  let [size, cached] = [opening, 0];
  function call(outputTokens: number): void {
    const [cacheReadTokens, written] = isCached ? [cached, size - cached] : [0, 0];
    const writes = { cacheWriteTokens: written, hourCacheWriteTokens: waits ? written : 0 };
    calls.push({ inputTokens: size, cacheReadTokens, ...writes, outputTokens });
    cached = size;
  }
  for (const turns of sittings) {
    cached = 0;
    for (let turn = 0; turn < turns; turn++) {
      if (size >= COMPACT_AT) {
        call(SUMMARY_TOKENS);
        [size, cached] = [opening + SUMMARY_TOKENS + KEPT_BY_COMPACTION, 0];
      }
      call(output);
      size += growth;
    }
  }
  return calls;
}

/** What these conversations would cost on a model. Amazon's own cache only the start of one, so they save next to nothing. */
export function forecastPricing({ id }: ModelEndpoint, pricing: Pricing): Pricing {
  const { provider, name } = parseModelId(id);
  if (provider !== "bedrock" || makerOf(provider, name) !== "amazon") return pricing;
  return ({ inputTokens, outputTokens }) => pricing({ ...NO_USAGE, inputTokens, outputTokens });
}

/** With the provider's cache at work. Null where the price is unknown. */
export function conversationUsd(conversation: Conversation, pricing: Pricing): number | null {
  const calls = callsOf(conversation);
  // Looking up a price is slow, so calls are priced in batches, at the batch's average. Prices have tiers by size.
  const batches = Array.from({ length: Math.ceil(calls.length / 10) }, (_, at) => calls.slice(at * 10, at * 10 + 10));
  let sum = 0;
  for (const batch of batches) {
    const average = (part: keyof Omit<TokenUsage, "estimated">): number =>
      Math.round(batch.reduce((total, usage) => total + (usage[part] ?? 0), 0) / batch.length);
    const usd = pricing({
      inputTokens: average("inputTokens"),
      cacheReadTokens: average("cacheReadTokens"),
      cacheWriteTokens: average("cacheWriteTokens"),
      hourCacheWriteTokens: average("hourCacheWriteTokens"),
      outputTokens: average("outputTokens"),
    });
    if (usd === null) return null;
    sum += usd * batch.length;
  }
  return sum;
}

/** What a role's part in a long issue costs at a model's price, with room for its last call's reservation. */
export function longIssueUsd(role: string, pricing: Pricing): number | null {
  const { coder, reviewer, verifier } = ISSUES.long;
  // A tester or an adviser talks about as long as a reviewer.
  const conversation = role === "coder" ? coder : role === "verifier" ? verifier : reviewer;
  const usd = conversationUsd(conversation, pricing);
  const last = dearestPrice(pricing, callsOf(conversation).at(-1)?.inputTokens ?? 0);
  if (usd === null || !last) return null;
  // An issue's agents take turns, so the coder's room serves them all.
  return usd + (role === "coder" ? last.input + last.perOutputToken * OUTPUT_LIMIT : 0);
}
