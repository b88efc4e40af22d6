// The budgets of a run whose settings name none. The tests hold each figure against the model of conversations.
import { CACHE_DISCOUNT } from "@/server/core/models/usage";
import type { Spending } from "@/server/core/work/meter-state";
import type { Issue } from "./issues/state";

/** A long issue with no cache at all, and a sixth to spare. */
const ISSUE_TOKENS = 15_000_000;
/** Sixteen long issues with no cache at all, and a fifth to spare. */
const RUN_TOKENS = 250_000_000;
/** What an issue may spend beyond the cost of a long one. */
const SPARE_USD = 3;
/** A default in tokens moves in such steps, each of which has room for any one call's reservation. */
const TOKEN_STEP = 250_000;

/**
 * Where dollars cannot be counted, tokens must stop a runaway. The same work counts as far fewer tokens when a cache
 * is hit, so the limit shrinks by as much as the cache has shrunk the count.
 */
function fitToCache(uncached: number, { tokens, usd, unpricedCalls, cacheReadTokens = 0 }: Spending): number {
  const isHeldByDollars = usd > 0 && unpricedCalls === 0;
  if (isHeldByDollars || cacheReadTokens === 0) return uncached;
  const share = tokens / (tokens + cacheReadTokens * CACHE_DISCOUNT);
  return Math.min(uncached, (Math.ceil((uncached * share) / TOKEN_STEP) + 1) * TOKEN_STEP);
}

export function defaultRunTokens(spent: Spending): number {
  return fitToCache(RUN_TOKENS, spent);
}

export function defaultIssueTokens(spent: Spending): number {
  return fitToCache(ISSUE_TOKENS, spent);
}

/** Null until a model with a price has worked on the issue. */
export function defaultIssueUsd({ allowedUsd }: Pick<Issue, "allowedUsd">): number | null {
  return allowedUsd ? Math.ceil(Object.values(allowedUsd).reduce((sum, usd) => sum + usd, SPARE_USD) * 2) / 2 : null;
}
