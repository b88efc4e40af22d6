import { createHash } from "node:crypto";
import type { ListedModel } from "../catalogue";
import { type ChatBody, chatProtocolWith, DONE, lastChoice } from "../chat-protocol";
import { automaticCache } from "../prefix-cache";
import type { CallRoute, ImitatedProvider } from "../provider-server";
import { MISTRAL_RULES } from "./mistral-rules";
import { badRequest, createdAt, type DetailedError, modelsPage, needsKey, promptParts, wordsOf } from "./openai-style";

const BLOCK_TOKENS = 64;
/** Mistral publishes no lifetime, so this is an assumption. */
const CACHE_MS = 5 * 60_000;

function thinkingChunk(text: string): object {
  return { type: "thinking", thinking: [{ type: "text", text }] };
}

const protocol = chatProtocolWith({
  callId: (id) => createHash("sha1").update(id).digest("hex").slice(0, 9),
  reasoning: (text) => ({ content: [thinkingChunk(text)] }),
  wholeReasoning: ({ reasoning, text, refusal = "" }) =>
    reasoning ? { content: [thinkingChunk(reasoning), { type: "text", text: text + refusal }] } : {},
  wholeCalls: true,
  refusal: "text",
  usageIn: "the last chunk",
  failure: (_, chunk) => [chunk(lastChoice("error")), DONE],
});

/** @mistralai/mistralai, basemodelcard.ts. */
function modelCard(model: ListedModel): object {
  return {
    type: "base",
    name: model.name,
    created: createdAt(model),
    owned_by: "mistralai",
    max_context_length: model.window,
    aliases: [],
    deprecation: null,
    capabilities: {
      completion_chat: true,
      function_calling: model.callsTools,
      reasoning: model.thinking !== "none",
      vision: model.seesImages,
    },
  };
}

function errorBody(error: DetailedError): unknown {
  const { status, details, type = "invalid_request_error", code = null } = error;
  if (status === 401) return { detail: wordsOf(error) };
  return details ?? { object: "error", message: wordsOf(error), type, param: null, code, raw_status_code: status };
}

export const mistral: ImitatedProvider = {
  maker: "mistral",
  open({ url, apiKey, catalogue, now }) {
    const cached = automaticCache({ now, lifetimeMs: CACHE_MS, minimumTokens: BLOCK_TOKENS, stepTokens: BLOCK_TOKENS });
    const chat: CallRoute<ChatBody> = {
      path: /^\/v1\/chat\/completions$/,
      protocol,
      rules: MISTRAL_RULES,
      // The key enables the cache: https://github.com/mistralai/platform-docs-public, advanced/prompt-caching.
      cache: ({ body, model }) =>
        body.prompt_cache_key
          ? { cacheReadTokens: cached([model.name, body.prompt_cache_key], promptParts(body)) }
          : {},
      thinks: ({ body, model }) => model.alwaysThinks || body.reasoning_effort === "high",
    };
    return {
      access: () => ({ apiKey, baseUrl: url }),
      refuseCredential: needsKey(apiKey, "Unauthorized"),
      calls: [chat],
      pages: [modelsPage(/^\/v1\/models$/, catalogue.current, modelCard)],
      unknownModel: (name) => badRequest(`Invalid model: ${name}`, { type: "invalid_model", code: "1500" }),
      error: errorBody,
    };
  },
};
