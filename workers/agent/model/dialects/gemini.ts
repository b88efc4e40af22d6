import { THINKING_TOKENS } from "@/server/core/models/effort";
import type { Dialect, Wanted } from "./dialect";

/** https://ai.google.dev/gemini-api/docs/thought-signatures gives this for the calls of another model. */
const UNSIGNED = { thoughtSignature: "skip_thought_signature_validator" };
const LEVELS = { off: "minimal", low: "low", medium: "medium", high: "high", max: "high" };
/** Every model that takes a budget takes one in this range, and some cannot stop thinking. */
const BUDGETS = { least: 512, most: 24_576 };

function thinkingConfig({ effort, facts, maxOutputTokens }: Wanted): Record<string, string | number> | undefined {
  if (!effort) return undefined;
  if (facts.thinking !== "budget") return { thinkingLevel: LEVELS[effort] };
  const budget = Math.min(THINKING_TOKENS[effort], Math.floor(maxOutputTokens / 2), BUDGETS.most);
  return { thinkingBudget: Math.max(budget, BUDGETS.least) };
}

/** Gemini caches a repeated start unasked. */
export function geminiDialect(wanted: Wanted): Dialect {
  return {
    providerOptions: { google: { thinkingConfig: thinkingConfig(wanted) } },
    foreignCall: { google: UNSIGNED, vertex: UNSIGNED },
  };
}
