import type { Message, MessagesBody } from "./claude/messages-body";
import { thinkingBlock } from "./claude/thinking";
import { halves, namedEvent, objectIn, type Protocol, type Served, textOf } from "./protocol";
import type { ScriptedError, ScriptedMessage } from "./script";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

function readMessage({ role, content }: Message): ScriptedMessage[] {
  if (role === "system") return [];
  if (role === "assistant" || typeof content === "string") return [{ role, text: textOf(content) }];
  return content.flatMap((block): ScriptedMessage[] => {
    if (block.type === "text") return [{ role, text: block.text ?? "" }];
    if (block.type !== "tool_result") return [];
    return [{ role: "tool", text: textOf(block.content), isError: block.is_error === true }];
  });
}

interface ReplyBlock {
  start: object;
  deltas: object[];
  whole: object;
}

function thought({ reasoning, call }: Served): ReplyBlock {
  const { thinking, signature } = thinkingBlock(reasoning, call.body as unknown as MessagesBody, call.model);
  return {
    start: { type: "thinking", thinking: "", signature: "" },
    deltas: [...(thinking ? [{ type: "thinking_delta", thinking }] : []), { type: "signature_delta", signature }],
    whole: { type: "thinking", thinking, signature },
  };
}

function blocks(served: Served): ReplyBlock[] {
  const { reasoning, text, calls } = served;
  const prose = {
    start: { type: "text", text: "" },
    deltas: halves(text).map((part) => ({ type: "text_delta", text: part })),
    whole: { type: "text", text },
  };
  const uses = calls.map((call) => {
    const start = { type: "tool_use", id: call.id, name: call.tool, input: {} };
    const deltas = halves(call.json).map((part) => ({ type: "input_json_delta", partial_json: part }));
    return { start, deltas, whole: { ...start, input: objectIn(call.json) ?? {} } };
  });
  return [...(reasoning ? [thought(served)] : []), ...(text ? [prose] : []), ...uses];
}

function envelope({ id, model, usage }: Served, outputTokens: number): object {
  const { hourCacheWriteTokens = 0 } = usage;
  const counts = {
    input_tokens: usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens,
    cache_read_input_tokens: usage.cacheReadTokens,
    cache_creation_input_tokens: usage.cacheWriteTokens,
    cache_creation: {
      ephemeral_5m_input_tokens: usage.cacheWriteTokens - hourCacheWriteTokens,
      ephemeral_1h_input_tokens: hourCacheWriteTokens,
    },
    output_tokens: outputTokens,
  };
  return { id: `msg_${id}`, type: "message", role: "assistant", model, usage: counts };
}

function stop({ calls, ending, refusal }: Served): object {
  const reasons = {
    done: calls.length > 0 ? "tool_use" : "end_turn",
    "output limit": "max_tokens",
    refusal: "refusal",
  };
  const details = ending === "refusal" ? { type: "refusal", category: "cyber", explanation: refusal || null } : null;
  return { stop_reason: reasons[ending], stop_sequence: null, stop_details: details };
}

function error({ status, message }: ScriptedError): object {
  return { type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message: message ?? `Error ${status}` } };
}

export const messagesProtocol: Protocol = {
  name: "messages",
  read(body) {
    const { system, messages, tools } = body as unknown as MessagesBody;
    return {
      system: textOf(system),
      messages: messages.flatMap(readMessage),
      tools: (tools ?? []).map((tool) => tool.name),
    };
  },
  whole: (served) => ({
    ...envelope(served, served.usage.outputTokens),
    content: blocks(served).map((block) => block.whole),
    ...stop(served),
  }),
  stream: (served) => ({
    opening: [
      namedEvent("message_start", { message: { ...envelope(served, 1), content: [], stop_reason: null } }),
      ...blocks(served).flatMap(({ start, deltas }, index) => [
        namedEvent("content_block_start", { index, content_block: start }),
        ...deltas.map((delta) => namedEvent("content_block_delta", { index, delta })),
        namedEvent("content_block_stop", { index }),
      ]),
    ],
    closing: served.failure
      ? [namedEvent("error", error(served.failure))]
      : [
          namedEvent("message_delta", { delta: stop(served), usage: { output_tokens: served.usage.outputTokens } }),
          namedEvent("message_stop"),
        ],
  }),
  error,
};
