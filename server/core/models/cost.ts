import { CACHE_DISCOUNT, cacheHitRate } from "./usage";

export interface Cost {
  /** Of the calls whose price is known. */
  usd: number;
  /** As budgets count them. */
  tokens: number;
  inputTokens: number;
  outputTokens: number;
  calls: number;
  unpricedCalls: number;
}

export function sumCosts(parts: Cost[]): Cost {
  const sum = (field: keyof Cost): number => parts.reduce((total, part) => total + part[field], 0);
  return {
    usd: sum("usd"),
    tokens: sum("tokens"),
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    calls: sum("calls"),
    unpricedCalls: sum("unpricedCalls"),
  };
}

/** What budgets left uncounted gives the cache reads, to within a token for each call. */
export function hitRateOf({ inputTokens, outputTokens, tokens }: Cost): number | null {
  return cacheHitRate({ inputTokens, cacheReadTokens: (inputTokens + outputTokens - tokens) / CACHE_DISCOUNT });
}
