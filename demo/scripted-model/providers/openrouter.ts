import { type ListedModel, USUAL_MODELS } from "../catalogue";
import { type ChatBody, chatProtocolWith, lastChoice } from "../chat-protocol";
import type { Served } from "../protocol";
import type { CallRoute, ImitatedProvider, PageRoute, Rule } from "../provider-server";
import { detailedCounts } from "./openai";
import { createdAt, type DetailedError, needsKey, overWindow, wordsOf } from "./openai-style";
import { isSwitchedOff, type ReasoningDetail, reasoningOf, thinks } from "./openrouter-reasoning";
import { UPSTREAMS, upstreamOf } from "./openrouter-upstreams";

const DOCS = "https://openrouter.ai/docs";
const EFFORTS = ["max", "xhigh", "high", "medium", "low", "minimal", "none"];
const MAX_SESSION_ID = 256;
/** In dollars for a token. */
const PRICES = { prompt: 3e-6, completion: 15e-6, input_cache_read: 0.3e-6, input_cache_write: 3.75e-6 };
/** The docs' api_reference/errors-and-debugging. */
const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request",
  402: "payment_required",
  429: "rate_limit_exceeded",
  502: "provider_unavailable",
  503: "provider_overloaded",
  504: "timeout",
  529: "provider_overloaded",
};

const RULES: Rule<ChatBody>[] = [
  {
    name: "reasoning",
    source: `${DOCS}/guides/best-practices/reasoning-tokens`,
    check({ body, model }) {
      const asked = reasoningOf(body);
      if (asked.effort && !EFFORTS.includes(asked.effort)) {
        return `reasoning.effort: Invalid option: expected one of "${EFFORTS.join('"|"')}"`;
      }
      return (
        model.alwaysThinks && isSwitchedOff(asked) && "Reasoning is mandatory for this endpoint and cannot be disabled."
      );
    },
  },
  {
    name: "session",
    source: `${DOCS}/guides/best-practices/prompt-caching`,
    check: ({ body }) =>
      String(body.session_id).length > MAX_SESSION_ID &&
      `session_id: Too big: expected string to have <=${MAX_SESSION_ID} characters`,
  },
  {
    name: "abilities",
    source: "https://github.com/bobrware/bobrchat/issues/60; https://github.com/nexu-io/nexu/issues/875",
    check({ request: { tools, images }, model }) {
      const lacks =
        (tools.length > 0 && !model.callsTools && "tool use") ||
        (images.length > 0 && !model.seesImages && "image input");
      return lacks && { status: 404, message: `No endpoints found that support ${lacks}` };
    },
  },
  {
    name: "window",
    source: `${DOCS}/guides/features/message-transforms`,
    check(call) {
      const over = overWindow(call);
      return (
        over &&
        `This endpoint's maximum context length is ${over.window} tokens. However, you requested about ${over.total} tokens (${over.input} of text input, ${over.output} in the output). Please reduce the length of either one, or use the context-compression plugin to compress your prompt automatically.`
      );
    },
  },
  ...UPSTREAMS.flatMap((upstream) =>
    upstream.rules.map(
      (rule): Rule<ChatBody> => ({ ...rule, check: (call) => upstreamOf(call.model) === upstream && rule.check(call) }),
    ),
  ),
];

function costOf({ usage }: Served): number {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, hourCacheWriteTokens = 0, outputTokens } = usage;
  return (
    (inputTokens - cacheReadTokens - cacheWriteTokens + hourCacheWriteTokens * 2) * PRICES.prompt +
    cacheReadTokens * PRICES.input_cache_read +
    (cacheWriteTokens - hourCacheWriteTokens) * PRICES.input_cache_write +
    outputTokens * PRICES.completion
  );
}

function wholeDetails(served: Served): ReasoningDetail[] {
  const { thought, seal } = upstreamOf(served.call.model);
  const [text, sealed] = [served.reasoning ? thought(served.reasoning) : undefined, seal(served)];
  if (text && sealed?.signature) return [{ ...text, signature: sealed.signature }];
  return [text, sealed].filter((detail) => detail !== undefined);
}

const protocol = chatProtocolWith({
  envelope: ({ id, call }) => ({ id: `gen-${id}`, provider: upstreamOf(call.model).title }),
  reasoning: (text, { call }) => ({ reasoning: text, reasoning_details: [upstreamOf(call.model).thought(text)] }),
  afterReasoning(served) {
    const sealed = upstreamOf(served.call.model).seal(served);
    return sealed ? [{ reasoning_details: [sealed] }] : [];
  },
  wholeReasoning: (served) => ({ reasoning: served.reasoning || null, reasoning_details: wholeDetails(served) }),
  usageIn: "a chunk of its own",
  counts: (served) => ({ ...detailedCounts(served), cost: costOf(served), is_byok: false }),
  failure(error, chunk) {
    const metadata = { error_type: ERROR_TYPES[error.status] ?? "server" };
    return [chunk({ error: { code: error.status, message: wordsOf(error), metadata }, ...lastChoice("error") })];
  },
});

/** @openrouter/sdk 1.3, models/model.js. */
function listEntry(model: ListedModel): object {
  const { name, window, thinking, alwaysThinks = false, callsTools } = model;
  const inputs = model.seesImages ? ["text", "image"] : ["text"];
  const reasoning = {
    mandatory: alwaysThinks,
    default_enabled: alwaysThinks,
    supported_efforts: thinking === "budget" ? undefined : ["max", "high", "medium", "low"],
    supports_max_tokens: thinking === "effort" ? undefined : true,
  };
  return {
    id: name,
    canonical_slug: name,
    name,
    created: createdAt(model),
    context_length: window,
    architecture: { modality: `${inputs.join("+")}->text`, input_modalities: inputs, output_modalities: ["text"] },
    pricing: Object.fromEntries(Object.entries(PRICES).map(([kind, price]) => [kind, price.toFixed(8)])),
    top_provider: { context_length: window, max_completion_tokens: model.outputLimit, is_moderated: false },
    supported_parameters: [
      "max_tokens",
      ...(callsTools ? ["tools", "tool_choice"] : []),
      ...(thinking === "none" ? [] : ["reasoning", "include_reasoning"]),
    ],
    reasoning: thinking === "none" ? undefined : reasoning,
    expiration_date: null,
    default_parameters: null,
    per_request_limits: null,
    supported_voices: null,
    links: { details: `/api/v1/models/${name}/endpoints` },
  };
}

export const openRouter: ImitatedProvider = {
  maker: "anthropic",
  models: ["anthropic", "google", "openai"].flatMap((maker) =>
    USUAL_MODELS.map((model) => ({ ...model, maker, name: `${maker}/${model.name}` })),
  ),
  open({ url, apiKey, catalogue: { current }, now }) {
    const caches = new Map(UPSTREAMS.map((upstream) => [upstream, upstream.openCache(now)]));
    const chat: CallRoute<ChatBody> = {
      path: /^\/api\/v1\/chat\/completions$/,
      protocol,
      rules: RULES,
      cache: (call) => caches.get(upstreamOf(call.model))?.(call) ?? {},
      thinks,
    };
    const list: PageRoute = {
      method: "GET",
      path: /^\/api\/v1\/models$/,
      isOpen: true,
      answer: () => ({ json: { data: current.map(listEntry), total_count: current.length, links: { next: null } } }),
    };
    return {
      access: () => ({ apiKey, baseUrl: `${url}/api/v1`, name: current[0]?.name }),
      refuseCredential: needsKey(apiKey, "User not found."),
      calls: [chat],
      // The second list holds only what the key's own settings allow.
      pages: [list, { ...list, path: /^\/api\/v1\/models\/user$/, isOpen: false }],
      unknownModel: (name) => ({ status: 400, message: `${name} is not a valid model ID` }),
      error: (error: DetailedError) => ({
        error: { code: error.status, message: wordsOf(error), metadata: error.details },
      }),
    };
  },
};
