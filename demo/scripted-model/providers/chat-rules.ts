import type { ChatBody, ChatMessage } from "../chat-protocol";
import type { Rule } from "../provider-server";
import {
  OPENAI_SPEC,
  OPENAI_TYPES,
  refuseToolName,
  refuseUnknownField,
  sharedRules,
  unsupportedParameter,
} from "./openai-rules";
import { refuseSchema, SCHEMA_SOURCE } from "./openai-schema";
import { badRequest, firstRefusal } from "./openai-style";

const PARAMS = `${OPENAI_TYPES}/chat/completion_create_params.py`;
const FIELDS = `audio frequency_penalty function_call functions logit_bias logprobs max_completion_tokens max_tokens
  messages metadata modalities model moderation n parallel_tool_calls prediction presence_penalty prompt_cache_key
  prompt_cache_options prompt_cache_retention reasoning_effort response_format safety_identifier seed service_tier stop
  store stream stream_options temperature tool_choice tools top_logprobs top_p user verbosity web_search_options`;

/** The first result that answers no call, or else the first calls that are not answered at once. */
function unpaired(messages: ChatMessage[]): { strayAt: number } | { unanswered: string[] } | undefined {
  let waiting: string[] = [];
  for (const [index, { role, tool_calls: calls, tool_call_id: id = "" }] of messages.entries()) {
    if (role === "tool" && !waiting.includes(id)) return { strayAt: index };
    if (role !== "tool" && waiting.length > 0) break;
    waiting = role === "tool" ? waiting.filter((other) => other !== id) : (calls ?? []).map((call) => call.id);
  }
  return waiting.length > 0 ? { unanswered: waiting } : undefined;
}

/** Each server ends the second of the two refusals in its own way. */
export function pairingRule(source: string, ending: (unanswered: string[]) => string): Rule<ChatBody> {
  return {
    name: "calls and results",
    source,
    check({ body }) {
      const fault = unpaired(body.messages);
      if (!fault) return false;
      return "strayAt" in fault
        ? "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'"
        : `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. ${ending(fault.unanswered)}`;
    },
  };
}

/** What any server that follows OpenAI's description of chat completions asks. */
export const CHAT_RULES: Rule<ChatBody>[] = [
  {
    name: "messages",
    source: `${OPENAI_SPEC}, CreateChatCompletionRequest`,
    check: ({ body: { messages } }) =>
      (!Array.isArray(messages) || messages.length === 0) &&
      badRequest("Invalid 'messages': expected an array with minimum length 1.", { param: "messages" }),
  },
  {
    name: "content",
    source: `${OPENAI_SPEC}, ChatCompletionRequestMessage`,
    check: ({ body }) =>
      firstRefusal(
        body.messages,
        ({ content = null, tool_calls: calls }, index) =>
          content === null &&
          !calls?.length &&
          badRequest("Invalid value for 'content': expected a string, got null.", {
            param: `messages.[${index}].content`,
          }),
      ),
  },
  pairingRule(
    // OpenAI's description says only that a result names its call. The reports are of DeepSeek, which follows it.
    "https://github.com/gptme/gptme/issues/3421; https://github.com/FoundationAgents/OpenManus/issues/227",
    (ids) => `The following tool_call_ids did not have response messages: ${ids.join(", ")}`,
  ),
  {
    name: "output limit",
    source: "an assumption: OpenAI's description of chat completions names no such refusal",
    check: ({ request: { maxOutputTokens: asked = 0 }, model }) =>
      asked > model.outputLimit &&
      badRequest(
        `max_tokens is too large: ${asked}. This model supports at most ${model.outputLimit} completion tokens, whereas you provided ${asked}.`,
        { code: "invalid_value", param: "max_tokens" },
      ),
  },
  {
    name: "window",
    source: "an assumption, by what the Responses API does",
    check: ({ inputTokens, model }) =>
      inputTokens > model.window &&
      badRequest(
        `This model's maximum context length is ${model.window} tokens. However, your messages resulted in ${inputTokens} tokens. Please reduce the length of the messages.`,
        { code: "context_length_exceeded", param: "messages" },
      ),
  },
];

export const OPENAI_CHAT_RULES: Rule<ChatBody>[] = [
  { name: "known fields", source: PARAMS, check: ({ body }) => refuseUnknownField(body, FIELDS) },
  {
    name: "max_tokens on a reasoning model",
    source: PARAMS,
    check: ({ body, model }) =>
      model.thinking !== "none" &&
      body.max_tokens !== undefined &&
      unsupportedParameter("max_tokens", " Use 'max_completion_tokens' instead."),
  },
  {
    name: "tool names",
    source: `${OPENAI_SPEC}, FunctionObject`,
    check: ({ body }) =>
      firstRefusal(body.tools, (tool, at) => refuseToolName(`tools[${at}].function.name`, tool.function.name, 64)),
  },
  {
    name: "tool schemas",
    source: SCHEMA_SOURCE,
    check: ({ body }) =>
      firstRefusal(body.tools, (tool, at) => refuseSchema(`tools[${at}].function.parameters`, tool.function)),
  },
  ...sharedRules<ChatBody>("reasoning_effort", (body) => body.reasoning_effort),
  ...CHAT_RULES,
];
