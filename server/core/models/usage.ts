export interface TokenUsage {
  /** All input, cached or not. */
  inputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** Those of the cache writes that are kept for an hour, which cost more. */
  hourCacheWriteTokens?: number;
  outputTokens: number;
}

export const NO_USAGE: TokenUsage = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

/** What a budget counts: input and output, with cache reads at a tenth. */
export function budgetTokens(usage: TokenUsage): number {
  return usage.inputTokens - Math.floor(usage.cacheReadTokens * 0.9) + usage.outputTokens;
}
