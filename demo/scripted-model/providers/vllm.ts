import { type ChatBody, chatProtocolWith, DONE, dataEvent } from "../chat-protocol";
import { automaticCache } from "../prefix-cache";
import type { CallRoute, ImitatedProvider, Rule } from "../provider-server";
import {
  badRequest,
  createdAt,
  type DetailedError,
  modelsPage,
  needsKey,
  overWindow,
  promptParts,
  wordsOf,
} from "./openai-style";

const SOURCE = "vllm 0.36 (PyPI)";
/** config/cache.py. */
const BLOCK_TOKENS = 64;
const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
const ERROR_TYPES: Record<number, string> = { 400: "BadRequestError", 404: "NotFoundError" };

function invalid(message: string, param: string, value: number): DetailedError {
  return badRequest(`${message} (parameter=${param}, value=${value})`, { param });
}

const RULES: Rule<ChatBody>[] = [
  {
    name: "effort",
    source: `${SOURCE}, entrypoints/openai/chat_completion/protocol.py`,
    check: ({ body: { reasoning_effort: effort } }) =>
      effort &&
      !EFFORTS.includes(effort) &&
      badRequest(`1 validation error: Input should be '${EFFORTS.join("', '")}'`, { param: "reasoning_effort" }),
  },
  {
    name: "tools",
    source: `${SOURCE}, renderers/online_renderer.py`,
    check: ({ request, model }) =>
      request.tools.length > 0 &&
      !model.callsTools &&
      '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
  },
  {
    name: "images",
    source: `${SOURCE}, multimodal/registry.py`,
    check: ({ request, model }) =>
      request.images.length > 0 && !model.seesImages && `${model.name} is not a multimodal model`,
  },
  {
    name: "output limit",
    source: `${SOURCE}, renderers/params.py`,
    check: ({ request: { maxOutputTokens: asked = 0 }, model: { window } }) =>
      asked > window &&
      invalid(
        `max_tokens=${asked} cannot be greater than max_model_len=${window}. Please request fewer output tokens.`,
        "max_tokens",
        asked,
      ),
  },
  {
    name: "window",
    source: `${SOURCE}, renderers/params.py`,
    check: ({ inputTokens, model: { window } }) =>
      inputTokens > window &&
      invalid(
        `This model's maximum context length is ${window} tokens. However, your prompt contains ${inputTokens} input tokens, which exceeds this limit even without any output tokens. Please reduce the length of the input prompt.`,
        "input_tokens",
        inputTokens,
      ),
  },
  {
    name: "room for the output",
    source: "an assumption about vllm's earlier releases, which people still run; 0.36 shortens the output",
    check(call) {
      const over = overWindow(call);
      if (!over) return false;
      const { input, output, window } = over;
      return invalid(
        `'max_tokens' or 'max_completion_tokens' is too large: ${output}. This model's maximum context length is ${window} tokens and your request has ${input} input tokens (${output} > ${window} - ${input}).`,
        "max_tokens",
        output,
      );
    },
  },
];

function errorBody(error: DetailedError): unknown {
  const { status, param = null } = error;
  if (status === 401) return { error: wordsOf(error) };
  return {
    error: { message: wordsOf(error), type: ERROR_TYPES[status] ?? "InternalServerError", param, code: status },
  };
}

const protocol = chatProtocolWith({
  callId: (id) => `chatcmpl-tool-${id.replace("call_", "")}`,
  reasoning: (text) => ({ reasoning: text }),
  refusal: "text",
  failure: (error) => [dataEvent(errorBody(error)), DONE],
});

/** Started with `--api-key`, and with `--enable-prompt-tokens-details`, without which it reports no cache hits. */
export const vllm: ImitatedProvider = {
  maker: "vllm",
  open({ url, apiKey, catalogue, now }) {
    const cached = automaticCache({ now, lifetimeMs: Infinity, minimumTokens: BLOCK_TOKENS, stepTokens: BLOCK_TOKENS });
    const chat: CallRoute<ChatBody> = {
      path: /^\/v1\/chat\/completions$/,
      protocol,
      rules: RULES,
      cache: ({ body, model }) => ({ cacheReadTokens: cached([model.name, body.cache_salt], promptParts(body)) }),
      thinks: ({ body, model }) => model.thinking !== "none" && body.reasoning_effort !== "none",
    };
    return {
      access: () => ({ apiKey, baseUrl: url }),
      refuseCredential: needsKey(apiKey, "Unauthorized"),
      calls: [chat],
      pages: [
        modelsPage(/^\/v1\/models$/, catalogue.current, (model) => ({
          created: createdAt(model),
          owned_by: "vllm",
          root: model.name,
          parent: null,
          max_model_len: model.window,
          permission: [],
        })),
      ],
      unknownModel: (name) => ({ status: 404, message: `The model \`${name}\` does not exist.` }),
      error: errorBody,
    };
  },
};
