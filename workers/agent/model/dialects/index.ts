import type { Effort } from "@/server/core/models/effort";
import type { Provider } from "@/server/core/models/providers";
import { anthropicDialect, bedrockClaudeDialect, cacheLifetime } from "./claude";
import type { Dialect, Wanted } from "./dialect";
import { geminiDialect } from "./gemini";

/** An effort in OpenAI's words, which most others have taken over. */
function reasoningEffort(effort: Effort | undefined): string | undefined {
  return effort === "off" ? "none" : effort;
}

function responsesDialect({ effort, facts, cacheKey }: Wanted, promptCacheRetention?: "24h"): Dialect {
  const openai = {
    // The log is the only store, so reasoning comes back encrypted and is sent again from there.
    store: false,
    // Or the package would guess from the model's name.
    forceReasoning: facts.thinking !== "none",
    reasoningEffort: reasoningEffort(effort),
    promptCacheKey: cacheKey,
    promptCacheRetention,
  };
  // Left out, Responses would make every optional argument required.
  return { providerOptions: { openai }, strictTools: false };
}

function bedrockDialect(wanted: Wanted): Dialect {
  const { effort, facts } = wanted;
  if (facts.maker === "anthropic") return bedrockClaudeDialect(wanted);
  const isThinking = effort && effort !== "off";
  // Amazon's own models refuse a limit on output at a higher level, and every call has one.
  const highest = facts.maker === "amazon" ? "medium" : "high";
  const reasoningConfig = {
    type: "enabled",
    maxReasoningEffort: effort === "low" || effort === "medium" ? effort : highest,
  };
  return {
    providerOptions: { bedrock: isThinking ? { reasoningConfig } : {} },
    cacheMark: facts.takesCacheMarks ? { bedrock: { cachePoint: { type: "default" } } } : undefined,
    marksOnlyTheStart: true,
    callsStandAlone: facts.maker === "meta" || facts.maker === "mistral",
    takesTurns: true,
  };
}

function mistralDialect({ effort, cacheKey }: Wanted): Dialect {
  const reasoningEffort = effort && (effort === "off" || effort === "low" ? "none" : "high");
  return { providerOptions: { mistral: { reasoningEffort, promptCacheKey: cacheKey } }, takesTurns: true };
}

function deepSeekDialect({ effort }: Wanted): Dialect {
  const thinking = effort && { type: effort === "off" ? "disabled" : "enabled" };
  return { providerOptions: { deepseek: { thinking, reasoningEffort: effort === "off" ? undefined : effort } } };
}

/** The rules of the model's maker hold behind OpenRouter too. Its own routers may choose Claude. */
function openRouterDialect(wanted: Wanted): Dialect {
  const { effort, facts, cacheKey } = wanted;
  const mayBeClaude = [undefined, "openrouter", "anthropic"].includes(facts.maker);
  const cacheControl = { type: "ephemeral", ...(mayBeClaude && cacheLifetime(wanted)) };
  const level = effort === "max" ? "xhigh" : reasoningEffort(effort);
  return {
    providerOptions: { openrouter: { reasoning: level && { effort: level }, session_id: cacheKey } },
    cacheMark: mayBeClaude || facts.takesCacheMarks ? { openrouter: { cacheControl } } : undefined,
    bindsReasoning: mayBeClaude,
    needsReasoningToGoOn: true,
    takesTurns: !mayBeClaude,
  };
}

/** A chat template may be any maker's, and several of them refuse messages out of turn. */
function compatibleDialect({ effort }: Wanted): Dialect {
  const level = reasoningEffort(effort === "max" ? "high" : effort);
  return { providerOptions: { compatible: { reasoningEffort: level } }, takesTurns: true, usesTemplate: true };
}

/** These servers hand variables to the chat template, which is what switches thinking. */
function templateDialect({ effort }: Wanted): Dialect {
  const level = effort === "max" ? "high" : effort === "off" ? "low" : effort;
  const variables = effort && { enable_thinking: effort !== "off", reasoning_effort: level };
  return { providerOptions: { compatible: { chat_template_kwargs: variables } }, takesTurns: true, usesTemplate: true };
}

export const DIALECTS: Record<Provider, (wanted: Wanted) => Dialect> = {
  anthropic: anthropicDialect,
  openai: responsesDialect,
  google: geminiDialect,
  bedrock: bedrockDialect,
  vertex: (wanted) => (wanted.facts.maker === "anthropic" ? anthropicDialect(wanted) : geminiDialect(wanted)),
  // OpenAI keeps a cache for half an hour or more unasked, and Azure for as little as five minutes.
  azure: (wanted) => responsesDialect(wanted, cacheLifetime(wanted).ttl && "24h"),
  mistral: mistralDialect,
  deepseek: deepSeekDialect,
  openrouter: openRouterDialect,
  ollama: compatibleDialect,
  "llama-cpp": templateDialect,
  vllm: templateDialect,
  "openai-compatible": compatibleDialect,
};
