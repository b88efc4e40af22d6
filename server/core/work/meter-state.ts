import type { TokenUsage } from "@/server/core/models/usage";

export interface Spending {
  tokens: number;
  /** Of the calls whose price is known. */
  usd: number;
  unpricedCalls: number;
}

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

export interface Meter {
  total: Spending;
  usage: TokenUsage;
  estimatedCalls: number;
  roles: Record<string, Spending>;
  /** Tokens of reviews that were overtaken before they ended. */
  abandoned: number;
  reservations: Record<string, Reservation>;
  /** A person's limits for this run alone. The settings can still go above a raised one, and below a lowered one. */
  raised: Record<string, number>;
  lowered?: Record<string, number>;
  alerts: Record<string, BudgetAlert>;
}
