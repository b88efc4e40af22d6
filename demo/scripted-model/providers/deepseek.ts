import { type ListedModel, USUAL_MODELS } from "../catalogue";
import { type ChatBody, chatProtocolWith, DONE, lastChoice, partsOf } from "../chat-protocol";
import { prefixesOf } from "../prefix-cache";
import type { CallRoute, ImitatedProvider, ModelCall, Rule } from "../provider-server";
import type { ScriptedError } from "../script";
import { pairingRule } from "./chat-rules";
import { keptPrefixes } from "./kept-prefixes";
import { detailedCounts, detailedError } from "./openai";
import { firstRefusal, modelsPage, needsKey, overWindow, promptParts } from "./openai-style";

const DOCS = "https://api-docs.deepseek.com";
const ROLES = ["system", "user", "assistant", "tool"];
const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"];
/** The block and the lifetime are assumptions. */
const BLOCK_TOKENS = 64;
const CACHE_MS = 2 * 60 * 60_000;

/** Thinking is on unless it is switched off. */
function thinks({ body, model }: ModelCall<ChatBody>): boolean {
  const { type } = (body.thinking ?? {}) as { type?: string };
  return model.thinking !== "none" && type !== "disabled" && body.reasoning_effort !== "none";
}

function unknownVariant(at: string, variant: string, expected: string[]): string {
  const choices = `${expected.length > 1 ? "one of " : ""}\`${expected.join("`, `")}\``;
  return `Failed to deserialize the JSON body into the target type: ${at}: unknown variant \`${variant}\`, expected ${choices}`;
}

const RULES: Rule<ChatBody>[] = [
  {
    name: "roles",
    source: "@ai-sdk/deepseek, src/chat/deepseek-chat-api-types.ts",
    check: ({ body }) =>
      firstRefusal(
        body.messages,
        ({ role }, at) => !ROLES.includes(role) && unknownVariant(`messages[${at}].role`, role, ROLES),
      ),
  },
  {
    name: "images",
    source: "https://github.com/rikkahub/rikkahub/issues/1433",
    check: ({ body, model }) =>
      firstRefusal(
        body.messages,
        (message, at) =>
          !(model.seesImages && message.role === "user") &&
          partsOf(message).some(({ type }) => type === "image_url") &&
          unknownVariant(`messages[${at}]`, "image_url", ["text"]),
      ),
  },
  {
    name: "effort",
    source: `${DOCS}/guides/thinking_mode`,
    check: ({ body: { reasoning_effort: effort } }) =>
      effort && !EFFORTS.includes(effort) && unknownVariant("reasoning_effort", effort, EFFORTS),
  },
  {
    name: "output limit",
    source: "https://github.com/deepseek-ai/DeepSeek-V3/issues/69",
    check: ({ request: { maxOutputTokens = 1 }, model }) =>
      (maxOutputTokens < 1 || maxOutputTokens > model.outputLimit) &&
      `Invalid max_tokens value, the valid range of max_tokens is [1, ${model.outputLimit}]`,
  },
  pairingRule(
    "https://github.com/gptme/gptme/issues/3421; https://github.com/FoundationAgents/OpenManus/issues/227",
    () => "(insufficient tool messages following tool_calls message)",
  ),
  {
    name: "reasoning is sent back",
    source: `${DOCS}/guides/thinking_mode; https://github.com/AgentiLoop/Agent/issues/22`,
    check: (call) =>
      thinks(call) &&
      call.request.tools.length > 0 &&
      call.body.messages.some(
        ({ role, reasoning_content: sent }) => role === "assistant" && typeof sent !== "string",
      ) &&
      "The `reasoning_content` in the thinking mode must be passed back to the API.",
  },
  {
    name: "window",
    source: "https://github.com/evalstate/fast-agent/issues/621",
    check(call) {
      const over = overWindow(call);
      return (
        over &&
        `This model's maximum context length is ${over.window} tokens. However, you requested ${over.total} tokens (${over.input} in the messages, ${over.output} in the completion). Please reduce the length of the messages or completion.`
      );
    },
  },
];

const protocol = chatProtocolWith({
  usageIn: "the last chunk",
  counts: (served) => ({
    ...detailedCounts(served),
    prompt_tokens_details: { cached_tokens: served.usage.cacheReadTokens },
    prompt_cache_hit_tokens: served.usage.cacheReadTokens,
    prompt_cache_miss_tokens: served.usage.inputTokens - served.usage.cacheReadTokens,
  }),
  failure: (_, chunk) => [chunk(lastChoice("insufficient_system_resource")), DONE],
});

/**
 * A hit needs a whole earlier prompt, or a start that two earlier prompts had in common:
 * https://api-docs.deepseek.com/guides/kv_cache. The real cache also keeps the reply, and steps of a long prompt.
 */
function openCache(now: () => number): CallRoute<ChatBody>["cache"] {
  const [seen, units] = [keptPrefixes(now), keptPrefixes(now)];
  return ({ body, model }) => {
    const prefixes = prefixesOf(model.name, promptParts(body));
    const hit = units.longest(prefixes);
    units.keep([hit, seen.longest(prefixes), prefixes.at(-1)], CACHE_MS);
    seen.keep(prefixes, CACHE_MS);
    return { cacheReadTokens: hit ? hit.tokens - (hit.tokens % BLOCK_TOKENS) : 0 };
  };
}

/** https://api-docs.deepseek.com/api/list-models. */
function listEntry(model: ListedModel): object {
  return {
    owned_by: "deepseek",
    name: model.name,
    context_window: model.window,
    max_output_tokens: model.outputLimit,
    input_modalities: model.seesImages ? ["text", "image"] : ["text"],
    output_modalities: ["text"],
    effort: model.thinking === "none" ? undefined : { supported_levels: ["low", "high", "max"], default_level: "high" },
  };
}

export const deepSeek: ImitatedProvider = {
  maker: "deepseek",
  // As at DeepSeek, the strongest model cannot see.
  models: USUAL_MODELS.map((model) => ({ ...model, seesImages: model.name !== "scripted-strong" })),
  open: ({ url, apiKey, catalogue, now }) => ({
    access: () => ({ apiKey, baseUrl: url }),
    refuseCredential: needsKey(apiKey, "Authentication Fails, Your api key is invalid"),
    calls: [{ path: /^(\/v1)?\/chat\/completions$/, protocol, rules: RULES, cache: openCache(now), thinks }],
    pages: [modelsPage(/^(\/v1)?\/models$/, catalogue.current, listEntry)],
    unknownModel: (name) => ({
      status: 400,
      message: `The supported API model names are ${catalogue.current.map((model) => model.name).join(", ")}, but you passed ${name}.`,
    }),
    error: (error: ScriptedError) =>
      detailedError({
        code: "invalid_request_error",
        type: error.status === 401 ? "authentication_error" : undefined,
        ...error,
      }),
  }),
};
