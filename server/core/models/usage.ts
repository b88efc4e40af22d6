export interface TokenUsage {
  /** All input, cached or not. */
  inputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** Those of the cache writes that are kept for an hour, which cost more. */
  hourCacheWriteTokens?: number;
  outputTokens: number;
  /** The provider broke off its reply, so these are the counts up to then, or an estimate of them. */
  estimated?: true;
}

export const NO_USAGE: TokenUsage = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

/** The part of a token read from the cache that a budget does not count. */
export const CACHE_DISCOUNT = 0.9;

/** What a budget counts: input and output, with cache reads at a tenth. */
export function budgetTokens(usage: TokenUsage): number {
  return usage.inputTokens - Math.floor(usage.cacheReadTokens * CACHE_DISCOUNT) + usage.outputTokens;
}

/** The share of the input that was read from the cache. Null without input. */
export function cacheHitRate(usage: Pick<TokenUsage, "inputTokens" | "cacheReadTokens">): number | null {
  return usage.inputTokens > 0 ? Math.min(1, usage.cacheReadTokens / usage.inputTokens) : null;
}
