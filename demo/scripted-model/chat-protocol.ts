import { type Content, halves, openAiError, type Protocol, type Served, textOf } from "./protocol";
import type { ScriptedError } from "./script";

export interface ChatPart {
  type: string;
  text?: string;
  [field: string]: unknown;
}

export interface ChatCall {
  id: string;
  function: { name: string; arguments: string };
}

export interface ChatMessage {
  role: string;
  content?: string | ChatPart[] | null;
  tool_calls?: ChatCall[] | null;
  tool_call_id?: string;
  [field: string]: unknown;
}

export interface ChatBody {
  messages: ChatMessage[];
  tools?:
    | { function: { name: string; description?: string; parameters?: Record<string, unknown>; strict?: boolean } }[]
    | null;
  stream_options?: { include_usage?: boolean };
  reasoning_effort?: string | null;
  [field: string]: unknown;
}

/** How one server's chat completions differ from a plain compatible server's. */
export interface ChatDialect {
  /** More fields for every chunk, and for a whole reply. */
  envelope(served: Served): object;
  callId(id: string): string;
  /** The fields of a delta that carry a piece of reasoning. */
  reasoning(text: string, served: Served): object;
  /** Deltas between the reasoning and the text, such as a signature. */
  afterReasoning(served: Served): object[];
  /** The fields of a whole reply's message that carry its reasoning. */
  wholeReasoning?(served: Served): object;
  /** A call's arguments come in one piece. */
  wholeCalls?: boolean;
  /** In the field `refusal`, as a filter's stop, or as text like any other. */
  refusal: "field" | "filter" | "text";
  usageIn: "a chunk of its own, if asked" | "a chunk of its own" | "the last chunk";
  counts(served: Served): object;
  /** The events that end a stream which fails. */
  failure(error: ScriptedError, chunk: (fields: object) => string): string[];
}

export const DONE = "data: [DONE]\n\n";

export function dataEvent(value: unknown): string {
  return `data: ${JSON.stringify(value)}\n\n`;
}

export function partsOf({ content }: ChatMessage): ChatPart[] {
  return Array.isArray(content) ? content : [];
}

export function totalCounts({ usage: { inputTokens, outputTokens } }: Served): object {
  return { prompt_tokens: inputTokens, completion_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
}

export function countsWithCache(served: Served): object {
  return { ...totalCounts(served), prompt_tokens_details: { cached_tokens: served.usage.cacheReadTokens } };
}

export function lastChoice(finishReason: string): object {
  return { choices: [{ index: 0, delta: { content: "" }, finish_reason: finishReason }] };
}

const PLAIN: ChatDialect = {
  envelope: () => ({}),
  callId: (id) => id,
  reasoning: (text) => ({ reasoning_content: text }),
  afterReasoning: () => [],
  refusal: "filter",
  usageIn: "a chunk of its own, if asked",
  counts: countsWithCache,
  failure: (error) => [dataEvent(openAiError(error))],
};

function read(body: Record<string, unknown>): ReturnType<Protocol["read"]> {
  const { messages, tools } = body as ChatBody;
  const isSystem = ({ role }: ChatMessage): boolean => role === "system" || role === "developer";
  const text = ({ content }: ChatMessage): string => textOf(content as Content);
  return {
    system: messages.filter(isSystem).map(text).join("\n"),
    messages: messages
      .filter((message) => !isSystem(message))
      .map((message) => ({ role: message.role as "user" | "assistant" | "tool", text: text(message) })),
    tools: (tools ?? []).map((tool) => tool.function.name),
  };
}

export function chatProtocolWith(differences: Partial<ChatDialect>): Protocol {
  const dialect = { ...PLAIN, ...differences };

  function envelope(served: Served, object: string): object {
    const created = Math.floor(Date.now() / 1000);
    return { id: `chatcmpl-${served.id}`, object, created, model: served.model, ...dialect.envelope(served) };
  }

  function finishReason({ ending, calls }: Served): string {
    if (ending === "output limit") return "length";
    if (ending === "refusal" && dialect.refusal === "filter") return "content_filter";
    return calls.length > 0 ? "tool_calls" : "stop";
  }

  function toolCall({ id, tool }: Served["calls"][number], json: string): object {
    return { id: dialect.callId(id), type: "function", function: { name: tool, arguments: json } };
  }

  function callDeltas(call: Served["calls"][number], index: number): object[] {
    const pieces = dialect.wholeCalls
      ? [toolCall(call, call.json)]
      : [toolCall(call, ""), ...halves(call.json).map((part) => ({ function: { arguments: part } }))];
    return pieces.map((piece) => ({ tool_calls: [{ index, ...piece }] }));
  }

  function said({ text, refusal = "" }: Served): { text: string; refusal: string } {
    return {
      text: dialect.refusal === "text" ? text + refusal : text,
      refusal: dialect.refusal === "field" ? refusal : "",
    };
  }

  return {
    name: "chat",
    read,
    whole(served) {
      const { text, refusal } = said(served);
      const message = {
        role: "assistant",
        content: text || null,
        refusal: refusal || undefined,
        tool_calls: served.calls.length > 0 ? served.calls.map((call) => toolCall(call, call.json)) : undefined,
        ...(dialect.wholeReasoning?.(served) ?? (served.reasoning ? dialect.reasoning(served.reasoning, served) : {})),
      };
      const choices = [{ index: 0, message, finish_reason: finishReason(served) }];
      return { ...envelope(served, "chat.completion"), choices, usage: dialect.counts(served) };
    },
    stream(served, body) {
      const chunk = (fields: object): string => dataEvent({ ...envelope(served, "chat.completion.chunk"), ...fields });
      const { text, refusal } = said(served);
      const deltas = [
        { role: "assistant", content: "" },
        ...halves(served.reasoning).map((part) => dialect.reasoning(part, served)),
        ...dialect.afterReasoning(served),
        ...halves(text).map((content) => ({ content })),
        ...served.calls.flatMap(callDeltas),
        ...halves(refusal).map((part) => ({ refusal: part })),
      ];
      const opening = deltas.map((delta) => chunk({ choices: [{ index: 0, delta, finish_reason: null }] }));
      if (served.failure) return { opening, closing: dialect.failure(served.failure, chunk) };
      const [last, usage] = [lastChoice(finishReason(served)), dialect.counts(served)];
      if (dialect.usageIn === "the last chunk") return { opening, closing: [chunk({ ...last, usage }), DONE] };
      const sendsUsage = dialect.usageIn === "a chunk of its own" || (body as ChatBody).stream_options?.include_usage;
      return { opening, closing: [chunk(last), ...(sendsUsage ? [chunk({ choices: [], usage })] : []), DONE] };
    },
    error: openAiError,
  };
}

export const chatProtocol = chatProtocolWith({});
