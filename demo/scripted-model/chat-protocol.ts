import { type Content, halves, openAiError, type Protocol, type Served, textOf } from "./protocol";

interface ChatBody {
  messages: { role: "system" | "developer" | "user" | "assistant" | "tool"; content: Content }[];
  tools?: { function: { name: string } }[];
  stream_options?: { include_usage?: boolean };
}

function envelope({ id, model }: Served, object: string): object {
  return { id: `chatcmpl-${id}`, object, created: Math.floor(Date.now() / 1000), model };
}

function counts({ usage }: Served): object {
  return {
    prompt_tokens: usage.inputTokens,
    prompt_tokens_details: { cached_tokens: usage.cacheReadTokens },
    completion_tokens: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
  };
}

function finishReason({ calls }: Served): string {
  return calls.length > 0 ? "tool_calls" : "stop";
}

function toolCall({ id, tool }: Served["calls"][number], json: string): object {
  return { id, type: "function", function: { name: tool, arguments: json } };
}

export const chatProtocol: Protocol = {
  name: "chat",
  read(body) {
    const { messages, tools } = body as unknown as ChatBody;
    const system = messages.filter(({ role }) => role === "system" || role === "developer");
    return {
      system: system.map(({ content }) => textOf(content)).join("\n"),
      messages: messages.flatMap(({ role, content }) =>
        role === "system" || role === "developer" ? [] : [{ role, text: textOf(content) }],
      ),
      tools: (tools ?? []).map((tool) => tool.function.name),
    };
  },
  whole(served) {
    const message = {
      role: "assistant",
      content: served.text || null,
      reasoning_content: served.reasoning || undefined,
      tool_calls: served.calls.length > 0 ? served.calls.map((call) => toolCall(call, call.json)) : undefined,
    };
    const choices = [{ index: 0, message, finish_reason: finishReason(served) }];
    return { ...envelope(served, "chat.completion"), choices, usage: counts(served) };
  },
  stream(served, body) {
    const chunk = (fields: object): string =>
      `data: ${JSON.stringify({ ...envelope(served, "chat.completion.chunk"), ...fields })}\n\n`;
    const delta = (fields: object, reason: string | null = null): string =>
      chunk({ choices: [{ index: 0, delta: fields, finish_reason: reason }] });
    const wantsUsage = (body as unknown as ChatBody).stream_options?.include_usage;
    return {
      opening: [
        delta({ role: "assistant", content: "" }),
        ...halves(served.reasoning).map((part) => delta({ reasoning_content: part })),
        ...halves(served.text).map((content) => delta({ content })),
        ...served.calls.flatMap((call, index) => [
          delta({ tool_calls: [{ index, ...toolCall(call, "") }] }),
          ...halves(call.json).map((part) => delta({ tool_calls: [{ index, function: { arguments: part } }] })),
        ]),
      ],
      closing: [
        delta({}, finishReason(served)),
        ...(wantsUsage ? [chunk({ choices: [], usage: counts(served) })] : []),
        "data: [DONE]\n\n",
      ],
    };
  },
  error: openAiError,
};
