import { THINKING_TOKENS } from "@/server/core/models/effort";
import type { Dialect, Wanted } from "./dialect";

const LEAST_BUDGET = 1_024;

/** Half of the output at most, so that thinking cannot use up the answer's room. Zero is no thinking. */
export function thinkingBudget({ effort = "off", maxOutputTokens }: Wanted): number {
  const budget = Math.min(THINKING_TOKENS[effort], Math.floor(maxOutputTokens / 2));
  return budget < LEAST_BUDGET ? 0 : budget;
}

/** An hour's cache costs more to write than five minutes', so only a conversation that may wait gets one. */
export function cacheLifetime({ facts, mayWait }: Wanted): { ttl?: "1h" } {
  return mayWait && facts.cachesForAnHour !== false ? { ttl: "1h" } : {};
}

/** Claude's rules for a conversation, wherever it is served. */
function claudeConversation(wanted: Wanted): Dialect & { budgetTokens: number } {
  const budgetTokens = wanted.facts.thinking === "budget" ? thinkingBudget(wanted) : 0;
  return {
    budgetTokens,
    // The packages add the budget to the limit that they are given.
    maxOutputTokens: wanted.maxOutputTokens - budgetTokens,
    bindsReasoning: true,
    needsReasoningToGoOn: budgetTokens > 0,
  };
}

export function anthropicDialect(wanted: Wanted): Dialect {
  const { budgetTokens, ...rules } = claudeConversation(wanted);
  const { effort, facts } = wanted;
  const byEffort = effort === "off" ? { thinking: { type: "disabled" } } : { thinking: { type: "adaptive" }, effort };
  const byBudget = budgetTokens > 0 ? { thinking: { type: "enabled", budgetTokens } } : {};
  return {
    ...rules,
    providerOptions: { anthropic: effort && facts.thinking !== "budget" ? byEffort : byBudget },
    cacheMark: { anthropic: { cacheControl: { type: "ephemeral", ...cacheLifetime(wanted) } } },
  };
}

export function bedrockClaudeDialect(wanted: Wanted): Dialect {
  const { budgetTokens, ...rules } = claudeConversation(wanted);
  const { effort, facts } = wanted;
  const byEffort =
    effort === "off"
      ? { additionalModelRequestFields: { thinking: { type: "disabled" } } }
      : { reasoningConfig: { type: "adaptive", maxReasoningEffort: effort } };
  const byBudget = budgetTokens > 0 ? { reasoningConfig: { type: "enabled", budgetTokens } } : {};
  return {
    ...rules,
    providerOptions: { bedrock: effort && facts.thinking !== "budget" ? byEffort : byBudget },
    cacheMark: { bedrock: { cachePoint: { type: "default", ...cacheLifetime(wanted) } } },
  };
}
