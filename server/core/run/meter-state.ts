import type { TokenUsage } from "../usage";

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
}

export interface Meter {
  total: Spending;
  usage: TokenUsage;
  estimatedCalls: number;
  roles: Record<string, Spending>;
  /** Tokens of reviews that were overtaken before they ended. */
  abandoned: number;
  reservations: Record<string, Reservation>;
  raised: Record<string, number>;
  alerts: Record<string, BudgetAlert>;
}
