import { createHash } from "node:crypto";
import type { ListedModel } from "../catalogue";
import { type ChatBody, chatProtocolWith, dataEvent, partsOf } from "../chat-protocol";
import { automaticCache } from "../prefix-cache";
import type { CallRoute, ImitatedProvider, PageRoute, Rule } from "../provider-server";
import {
  argumentsOf,
  badRequest,
  createdAt,
  type DetailedError,
  firstRefusal,
  modelsPage,
  needsKey,
  pastCalls,
  promptParts,
  wordsOf,
} from "./openai-style";

const SOURCE = "https://github.com/ggml-org/llama.cpp";
const PARSER = `${SOURCE}, tools/server/server-common.cpp`;
const OBSERVED = "the answers of llama-server, build 9222";
const NO_PARSER = "Unable to generate parser for this template. Automatic parser generation failed:";
const PART_TYPES = ["text", "image_url", "input_audio", "input_video", "video_url", "tool_reference"];
const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  503: "unavailable_error",
};

/** The arguments for the model's chat template. This build ignores `reasoning_effort` outside them. */
function enableThinking({ chat_template_kwargs: given }: ChatBody): unknown {
  return (given as { enable_thinking?: unknown } | undefined)?.enable_thinking;
}

/** Each tool's schema is compiled to a grammar, which takes only a pattern for a whole string. */
function hasLoosePattern(schema: unknown): boolean {
  if (typeof schema !== "object" || schema === null) return false;
  const { pattern } = schema as { pattern?: unknown };
  return typeof pattern === "string" ? !/^\^.*\$$/s.test(pattern) : Object.values(schema).some(hasLoosePattern);
}

const RULES: Rule<ChatBody>[] = [
  {
    name: "content",
    source: PARSER,
    check: ({ body }) =>
      firstRefusal(body.messages, (message) => {
        if ("content" in message) {
          return partsOf(message).some(({ type }) => !PART_TYPES.includes(type)) && "unsupported content[].type";
        }
        if (message.role !== "assistant") return "All non-assistant messages must contain 'content'";
        return !("tool_calls" in message) && "Assistant message must contain either 'content' or 'tool_calls'!";
      }),
  },
  {
    name: "images",
    source: PARSER,
    check: ({ request, model }) =>
      request.images.length > 0 &&
      !model.seesImages && {
        status: 500,
        message: "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj",
      },
  },
  {
    name: "last role",
    source: PARSER,
    check({ body: { messages } }) {
      const [last, before] = [messages.at(-1), messages.at(-2)];
      if (last?.role !== "assistant") return false;
      if (before?.role === "assistant") return "Cannot have 2 or more assistant messages at the end of the list.";
      return Boolean(last.tool_calls?.length) && "Cannot continue an assistant message that contains tool calls.";
    },
  },
  {
    name: "past arguments",
    source: OBSERVED,
    check: ({ body }) =>
      pastCalls(body).map(argumentsOf).includes(undefined) && {
        status: 500,
        message: "Failed to parse tool call arguments as JSON",
      },
  },
  {
    name: "thinking",
    source: PARSER,
    check: ({ body }) =>
      typeof enableThinking(body) === "string" && 'invalid type for "enable_thinking" (expected boolean, got string)',
  },
  {
    name: "tool schemas",
    source: OBSERVED,
    check: ({ body }) =>
      hasLoosePattern(body.tools) &&
      `${NO_PARSER} JSON schema conversion failed:\nPattern must start with '^' and end with '$'`,
  },
  {
    name: "window",
    source: OBSERVED,
    check: ({ inputTokens, model: { window } }) =>
      inputTokens >= window &&
      badRequest(
        `request (${inputTokens} tokens) exceeds the available context size (${window} tokens), try increasing it`,
        { type: "exceed_context_size_error", details: { n_prompt_tokens: inputTokens, n_ctx: window } },
      ),
  },
];

function errorBody(error: DetailedError): unknown {
  const { status, type = ERROR_TYPES[status] ?? "server_error", details } = error;
  return { error: { code: status, message: wordsOf(error), type, ...details } };
}

const protocol = chatProtocolWith({
  envelope: ({ call }) => ({ model: call.model.name, system_fingerprint: "b9222" }),
  callId: (id) => createHash("md5").update(id).digest("hex"),
  refusal: "text",
  failure: (error) => [dataEvent(errorBody(error))],
});

function propsPage(model: ListedModel): PageRoute {
  const json = {
    default_generation_settings: { n_ctx: model.window, params: { n_predict: -1, max_tokens: -1 } },
    total_slots: 4,
    model_alias: model.name,
    modalities: { vision: model.seesImages, audio: false },
    chat_template_caps: { supports_tools: model.callsTools, supports_tool_calls: model.callsTools },
    build_info: "b9222",
  };
  return { method: "GET", path: /^\/props$/, answer: () => ({ json }) };
}

/** Started with `--api-key` and the catalogue's first model, which answers whatever name is asked for. */
export const llamaCpp: ImitatedProvider = {
  maker: "llamacpp",
  open({ url, apiKey, catalogue, now }) {
    const loaded = catalogue.current.slice(0, 1);
    catalogue.find = () => loaded[0];
    const cached = automaticCache({ now, lifetimeMs: Infinity, minimumTokens: 1 });
    const chat: CallRoute<ChatBody> = {
      path: /^(\/v1)?\/chat\/completions$/,
      protocol,
      rules: RULES,
      cache: ({ body }) => (body.cache_prompt === false ? {} : { cacheReadTokens: cached(null, promptParts(body)) }),
      thinks: ({ body, model }) => model.thinking !== "none" && enableThinking(body) !== false,
    };
    const names = modelsPage(/^(\/v1)?\/models$/, loaded, (model) => ({
      aliases: [],
      created: createdAt(model),
      owned_by: "llamacpp",
      meta: { n_ctx: model.window, n_ctx_train: model.window },
    }));
    return {
      access: () => ({ apiKey, baseUrl: url }),
      refuseCredential: needsKey(apiKey, "Invalid API Key"),
      calls: [chat],
      pages: [{ ...names, isOpen: true }, ...loaded.map(propsPage)],
      unknownModel: () => ({ status: 503, message: "Loading model" }),
      error: errorBody,
    };
  },
};
