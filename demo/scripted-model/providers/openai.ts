import { type ChatBody, type ChatDialect, chatProtocolWith, totalCounts } from "../chat-protocol";
import type { Served } from "../protocol";
import type { CallRoute, ImitatedProvider } from "../provider-server";
import { itemsOf, type ResponsesBody, reasoningTokens, responsesProtocol } from "../responses-protocol";
import { OPENAI_CHAT_RULES } from "./chat-rules";
import { type OpenAiCache, openAiCache } from "./openai-cache";
import {
  createdAt,
  type DetailedError,
  inFieldOrder,
  isThinkingLevel,
  modelsPage,
  needsKey,
  promptParts,
  wordsOf,
} from "./openai-style";
import { RESPONSES_RULES } from "./responses-rules";

export function detailedCounts(served: Served): object {
  const { cacheReadTokens, cacheWriteTokens } = served.usage;
  return {
    ...totalCounts(served),
    prompt_tokens_details: { cached_tokens: cacheReadTokens, cache_write_tokens: cacheWriteTokens },
    completion_tokens_details: { reasoning_tokens: reasoningTokens(served) },
  };
}

export function detailedError(error: DetailedError): unknown {
  const { status, type = status >= 500 ? "server_error" : "invalid_request_error", param = null, code = null } = error;
  return { error: { message: wordsOf(error), type, param, code } };
}

/** Responses and chat completions, under `root`. */
export function openAiRoutes(root: string, cache: OpenAiCache, refusal: ChatDialect["refusal"]): CallRoute[] {
  const responses: CallRoute<ResponsesBody> = {
    path: new RegExp(`^${root}/responses$`),
    protocol: responsesProtocol,
    rules: RESPONSES_RULES,
    cache: (call) => cache(call, [call.body.tools, call.body.instructions, ...itemsOf(call.body).map(inFieldOrder)]),
    thinks: ({ body, model }) => model.alwaysThinks || isThinkingLevel(body.reasoning?.effort),
  };
  const chat: CallRoute<ChatBody> = {
    path: new RegExp(`^${root}/chat/completions$`),
    // Chat completions count the reasoning, but never show it.
    protocol: chatProtocolWith({ reasoning: () => ({}), refusal, counts: detailedCounts }),
    rules: OPENAI_CHAT_RULES,
    cache: (call) => cache(call, promptParts(call.body)),
    thinks: ({ body, model }) => model.alwaysThinks || isThinkingLevel(body.reasoning_effort),
  };
  return [responses, chat];
}

export const openAi: ImitatedProvider = {
  maker: "openai",
  open: ({ url, apiKey, catalogue, now }) => ({
    access: () => ({ apiKey, baseUrl: `${url}/v1` }),
    refuseCredential: needsKey(apiKey, "Incorrect API key provided", "invalid_api_key"),
    calls: openAiRoutes("/v1", openAiCache(now, "24h"), "field"),
    pages: [
      // openai 3.77 (PyPI), types/model.py.
      modelsPage(/^\/v1\/models$/, catalogue.all, (model) => ({
        created: createdAt(model),
        owned_by: "system",
        shutdown_date: model.retired ? model.released : null,
      })),
    ],
    unknownModel: (name) => ({
      status: 404,
      message: `The model \`${name}\` does not exist or you do not have access to it.`,
      code: "model_not_found",
    }),
    error: detailedError,
  }),
};
