import { type ModelEndpoint, providerOf } from "@/server/core/models/endpoint";
import type { Pricing } from "@/server/core/models/price";
import type { Provider } from "@/server/core/models/providers";
import { NO_USAGE, type TokenUsage } from "@/server/core/models/usage";
import { formatPercent, formatUsd } from "@/server/core/text/format";
import type { WorkEvent } from "./events";
import type { CacheNotice, Meter } from "./meter-state";
import type { Work } from "./state";

/** Providers do not cache a prompt of a few thousand tokens. */
const CACHEABLE_TOKENS = 8_000;
/** Any cache misses now and then, so it takes this much to be sure. */
const SURE_AFTER = { calls: 10, tokens: 500_000 };
const NEAR_ZERO = 0.05;
const OWN_SERVERS: Provider[] = ["ollama", "llama-cpp", "vllm"];

/** Such a server costs nothing unless a person says so, and many do not report their cache. */
function isOwnServer(model: ModelEndpoint): boolean {
  const provider = providerOf(model);
  return provider === "openai-compatible" ? /^http:/i.test(model.baseUrl ?? "") : OWN_SERVERS.includes(provider);
}

/** Counts what a call sent again of the call before it, which a cache would have held. */
export function countRepeat(meter: Meter, work: Work, model: string, usage: TokenUsage): void {
  const repeated = work.lastInputTokens ?? 0;
  work.lastInputTokens = usage.inputTokens;
  // A shorter request follows a compaction, and has a new start.
  if (repeated < CACHEABLE_TOKENS || usage.inputTokens < repeated) return;
  const { calls, tokens, cacheReadTokens } = meter.repeats?.[model] ?? { calls: 0, tokens: 0, cacheReadTokens: 0 };
  meter.repeats ??= {};
  meter.repeats[model] = {
    calls: calls + 1,
    tokens: tokens + repeated,
    cacheReadTokens: cacheReadTokens + usage.cacheReadTokens,
  };
}

/** Tells a person, once for each model, that its cache is not working. */
export function noticeCacheMisses(
  meter: Meter,
  { model, pricing, hasOwnPrice }: { model: ModelEndpoint; pricing: Pricing; hasOwnPrice: boolean },
): WorkEvent[] {
  const repeats = meter.repeats?.[model.id];
  if (!repeats || meter.cacheNotices?.[model.id]) return [];
  const { calls, tokens, cacheReadTokens } = repeats;
  if (calls < SURE_AFTER.calls || tokens < SURE_AFTER.tokens || cacheReadTokens >= tokens * NEAR_ZERO) return [];
  // Priced a call at a time, since prices have tiers by the size of a call.
  const inputTokens = Math.round(tokens / calls);
  const missed = pricing({ ...NO_USAGE, inputTokens });
  const hit = pricing({ ...NO_USAGE, inputTokens, cacheReadTokens: inputTokens });
  if (missed === 0 || (missed === null && isOwnServer(model))) return [];
  const lostUsd = missed === null || hit === null ? 0 : (missed - hit) * calls;
  // By the list, this model has no cache that would save anything. An admin's price may just leave the cache out.
  if (missed !== null && lostUsd <= 0 && !hasOwnPrice) return [];
  return [{ type: "cache.missed", data: { model: model.id, ...repeats, lostUsd: lostUsd > 0 ? lostUsd : null } }];
}

export function cacheNoticeTitle({ model }: CacheNotice): string {
  return `Almost no cache hits for ${model}`;
}

export function cacheNoticeDetail({ calls, tokens, cacheReadTokens, lostUsd }: CacheNotice): string {
  const cost =
    lostUsd === null
      ? "Such input often costs ten times as much as cached input, and counts ten times as much against a budget in tokens."
      : `That cost at least ${formatUsd(lostUsd)} extra, and the loss grows with each turn.`;
  return [
    `${calls} calls repeated ${tokens.toLocaleString("en")} tokens of input, and ${formatPercent(cacheReadTokens / tokens)} of that came from the cache.`,
    cost,
    "The work goes on. Likely causes: a gateway that drops cache marks or spreads calls over several accounts, a model or server that has no cache or does not report it, or minutes between calls.",
  ].join(" ");
}
