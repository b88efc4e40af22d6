import type { LanguageModelV3Usage } from "@ai-sdk/provider";
import { asObject } from "@/server/core/ecosystems/read-config";
import { NO_USAGE, type TokenUsage } from "@/server/core/models/usage";

type Counts = Required<Omit<TokenUsage, "estimated">>;

function count(value: unknown): number {
  return typeof value === "number" && value > 0 ? value : 0;
}

function usageOf(counts: Counts): TokenUsage | null {
  const { hourCacheWriteTokens, ...rest } = counts;
  if (!counts.inputTokens && !counts.outputTokens) return null;
  return hourCacheWriteTokens > 0 ? counts : rest;
}

/** Counts only grow during a reply, and an event may leave out those that it does not change. */
export function mergeUsage(earlier: TokenUsage | null, later: TokenUsage | null): TokenUsage | null {
  if (!earlier || !later) return earlier ?? later;
  const names = [...Object.keys(NO_USAGE), "hourCacheWriteTokens"] as (keyof Counts)[];
  const most = names.map((name) => [name, Math.max(earlier[name] ?? 0, later[name] ?? 0)]);
  return usageOf(Object.fromEntries(most));
}

export function packageUsage({ inputTokens, outputTokens }: LanguageModelV3Usage): TokenUsage | null {
  return usageOf({
    inputTokens: count(inputTokens.total),
    cacheReadTokens: count(inputTokens.cacheRead),
    cacheWriteTokens: count(inputTokens.cacheWrite),
    hourCacheWriteTokens: 0,
    outputTokens: count(outputTokens.total),
  });
}

/**
 * The counts in one event of any protocol. The packages give counts only once a reply has ended well, and know
 * nothing of an hour's cache, or of the names that compatible servers have for cached tokens.
 */
export function usageIn(event: unknown): TokenUsage | null {
  const { usage, usageMetadata, message, response, metadata } = asObject(event);
  const given = usage ?? usageMetadata ?? asObject(message ?? response ?? metadata).usage;
  if (!given) return null;
  const all = asObject(given);
  const details = asObject(all.prompt_tokens_details ?? all.input_tokens_details);
  // Messages and Converse leave these two out of their input.
  const read = count(all.cache_read_input_tokens ?? all.cacheReadInputTokens);
  const written = count(all.cache_creation_input_tokens ?? all.cacheWriteInputTokens);
  const input =
    count(all.prompt_tokens ?? all.promptTokenCount) || count(all.input_tokens ?? all.inputTokens) + read + written;
  const output = count(all.completion_tokens ?? all.output_tokens ?? all.outputTokens ?? all.candidatesTokenCount);
  // Some compatible servers count thinking in the total alone.
  const rest = all.prompt_tokens ? count(all.total_tokens) - input : 0;
  const cached =
    details.cached_tokens ?? all.cachedContentTokenCount ?? all.prompt_cache_hit_tokens ?? all.cached_tokens;
  const forAnHour = [all.cacheDetails]
    .flat()
    .map(asObject)
    .find(({ ttl }) => ttl === "1h")?.inputTokens;
  return usageOf({
    inputTokens: input,
    cacheReadTokens: read || count(cached),
    cacheWriteTokens: written || count(details.cache_write_tokens),
    hourCacheWriteTokens: count(asObject(all.cache_creation).ephemeral_1h_input_tokens ?? forAnHour),
    outputTokens: Math.max(output + count(all.thoughtsTokenCount), rest),
  });
}
