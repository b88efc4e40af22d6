import { budgetTokens, NO_USAGE, type TokenUsage } from "@/server/core/models/usage";

export interface Spending {
  tokens: number;
  /** Of the calls whose price is known. */
  usd: number;
  unpricedCalls: number;
  /** Missing until there are any. */
  cacheReadTokens?: number;
}

/** What a model call may cost at most, held until it settles. `role` and `issue` name the budgets that it draws on. */
export interface Reservation {
  id: string;
  work: string;
  token: string;
  role: string;
  issue: string | null;
  model: string;
  at: number;
  inputTokens: number;
  outputTokens: number;
  usd: number | null;
}

export interface BudgetAlert {
  budget: string;
  name: string;
  unit: "tokens" | "usd";
  limit: number;
  issue: string | null;
  role: string | null;
  spent: boolean;
  /** The model whose calls wait, because this budget is in dollars and the model has no price. */
  unpriced?: string;
}

/** The input that a model's calls repeated from the calls before them, and what they read from the cache. */
export interface Repeats {
  calls: number;
  tokens: number;
  cacheReadTokens: number;
}

export interface CacheNotice extends Repeats {
  model: string;
  /** What a working cache would have saved, where the price says. */
  lostUsd: number | null;
}

export interface Meter {
  total: Spending;
  usage: TokenUsage;
  estimatedCalls: number;
  roles: Record<string, Spending>;
  /** Tokens of work that was overtaken before it ended. */
  abandoned: number;
  reservations: Record<string, Reservation>;
  /** A person's limits for this owner alone. The settings can still go above a raised one, and below a lowered one. */
  raised: Record<string, number>;
  lowered: Record<string, number>;
  alerts: Record<string, BudgetAlert>;
  /** Both by model. */
  repeats?: Record<string, Repeats>;
  cacheNotices?: Record<string, CacheNotice & { dismissed?: true }>;
}

export function noSpending(): Spending {
  return { tokens: 0, usd: 0, unpricedCalls: 0 };
}

export function addCall(spending: Spending, usage: TokenUsage, usd: number | null): void {
  spending.tokens += budgetTokens(usage);
  if (usage.cacheReadTokens > 0) spending.cacheReadTokens = (spending.cacheReadTokens ?? 0) + usage.cacheReadTokens;
  spending.usd += usd ?? 0;
  if (usd === null) spending.unpricedCalls += 1;
}

/** Null where any call had no known price. */
export function costOf(spending: Spending): number | null {
  return spending.unpricedCalls > 0 ? null : spending.usd;
}

export function emptyMeter(): Meter {
  return {
    total: noSpending(),
    usage: { ...NO_USAGE },
    estimatedCalls: 0,
    roles: {},
    abandoned: 0,
    reservations: {},
    raised: {},
    lowered: {},
    alerts: {},
  };
}
