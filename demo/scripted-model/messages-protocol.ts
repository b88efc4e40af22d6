import { type Content, halves, namedEvent, type Protocol, type Served, textOf } from "./protocol";
import type { ScriptedMessage } from "./script";

interface Message {
  role: "user" | "assistant" | "system";
  content: string | { type: string; text?: string; content?: Content; is_error?: boolean }[];
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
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

function blocks({ id, reasoning, text, calls }: Served): { start: object; deltas: object[]; whole(): object }[] {
  const signature = `signature-${id}`;
  const thinking = {
    start: { type: "thinking", thinking: "", signature: "" },
    deltas: [
      { type: "thinking_delta", thinking: reasoning },
      { type: "signature_delta", signature },
    ],
    whole: () => ({ type: "thinking", thinking: reasoning, signature }),
  };
  const prose = {
    start: { type: "text", text: "" },
    deltas: halves(text).map((part) => ({ type: "text_delta", text: part })),
    whole: () => ({ type: "text", text }),
  };
  const uses = calls.map((call) => {
    const start = { type: "tool_use", id: call.id, name: call.tool, input: {} };
    const deltas = halves(call.json).map((part) => ({ type: "input_json_delta", partial_json: part }));
    return { start, deltas, whole: () => ({ ...start, input: JSON.parse(call.json) }) };
  });
  return [...(reasoning ? [thinking] : []), ...(text ? [prose] : []), ...uses];
}

function envelope({ id, model, usage }: Served, outputTokens: number): object {
  const counts = {
    input_tokens: usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens,
    cache_read_input_tokens: usage.cacheReadTokens,
    cache_creation_input_tokens: usage.cacheWriteTokens,
    output_tokens: outputTokens,
  };
  return { id: `msg_${id}`, type: "message", role: "assistant", model, usage: counts };
}

function stop({ calls }: Served): object {
  return { stop_reason: calls.length > 0 ? "tool_use" : "end_turn", stop_sequence: null };
}

export const messagesProtocol: Protocol = {
  name: "messages",
  read(body) {
    const { system, messages, tools } = body as { system?: Content; messages: Message[]; tools?: { name: string }[] };
    return {
      system: textOf(system),
      messages: messages.flatMap(readMessage),
      tools: (tools ?? []).map((tool) => tool.name),
    };
  },
  whole: (served) => ({
    ...envelope(served, served.usage.outputTokens),
    content: blocks(served).map((block) => block.whole()),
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
    closing: [
      namedEvent("message_delta", { delta: stop(served), usage: { output_tokens: served.usage.outputTokens } }),
      namedEvent("message_stop"),
    ],
  }),
  error: ({ status, message }) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "api_error", message: message ?? `Error ${status}` },
  }),
};
