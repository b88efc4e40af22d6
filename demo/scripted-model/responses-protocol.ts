import { type Content, halves, namedEvent, openAiError, type Protocol, type Served, textOf } from "./protocol";
import type { ScriptedMessage } from "./script";

interface Item {
  type?: string;
  role?: string;
  content?: Content;
  output?: Content;
}

interface Tool {
  type: string;
  name?: string;
  tools?: Tool[];
}

type Event = [type: string, fields: object];

function readItems(items: Item[]): ScriptedMessage[] {
  const messages: ScriptedMessage[] = [];
  for (const item of items) {
    const last = messages.at(-1);
    if (item.type?.endsWith("_output")) messages.push({ role: "tool", text: textOf(item.output) });
    else if (item.role === "user") messages.push({ role: "user", text: textOf(item.content) });
    else if (item.role && item.role !== "assistant") continue;
    // One reply is several items.
    else if (last?.role === "assistant") last.text += textOf(item.content);
    else messages.push({ role: "assistant", text: textOf(item.content) });
  }
  return messages;
}

function toolNames(tool: Tool): string[] {
  return tool.tools?.map((inner) => `${tool.name}.${inner.name}`) ?? [tool.name ?? tool.type];
}

function items({ id, reasoning, text, calls }: Served): { item: { id: string }; empty: object; events: Event[] }[] {
  const summary = { type: "summary_text", text: reasoning };
  const thought = {
    item: { type: "reasoning", id: `rs_${id}`, encrypted_content: `signature-${id}`, summary: [summary] },
    empty: { summary: [] },
    events: [
      ["reasoning_summary_part.added", { summary_index: 0, part: { ...summary, text: "" } }],
      ["reasoning_summary_text.delta", { summary_index: 0, delta: reasoning }],
      ["reasoning_summary_part.done", { summary_index: 0, part: summary }],
    ] satisfies Event[],
  };
  const part = { type: "output_text", text, annotations: [] };
  const message = {
    item: { type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content: [part] },
    empty: { status: "in_progress", content: [] },
    events: [
      ["content_part.added", { content_index: 0, part: { ...part, text: "" } }],
      ...halves(text).map((delta): Event => ["output_text.delta", { content_index: 0, delta }]),
      ["output_text.done", { content_index: 0, text }],
      ["content_part.done", { content_index: 0, part }],
    ] satisfies Event[],
  };
  const functionCalls = calls.map(({ id, tool, json, namespace }) => ({
    item: {
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name: tool,
      namespace,
      arguments: json,
      status: "completed",
    },
    empty: { status: "in_progress", arguments: "" },
    events: [
      ...halves(json).map((delta): Event => ["function_call_arguments.delta", { delta }]),
      ["function_call_arguments.done", { arguments: json }],
    ] satisfies Event[],
  }));
  return [...(reasoning ? [thought] : []), ...(text ? [message] : []), ...functionCalls];
}

function whole(served: Served): object {
  const { inputTokens, cacheReadTokens, outputTokens } = served.usage;
  return {
    id: `resp_${served.id}`,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model: served.model,
    status: "completed",
    output: items(served).map(({ item }) => item),
    usage: {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: cacheReadTokens },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: inputTokens + outputTokens,
    },
  };
}

export const responsesProtocol: Protocol = {
  name: "responses",
  read(body) {
    const { instructions, input, tools } = body as { instructions?: string; input: string | Item[]; tools?: Tool[] };
    const all = typeof input === "string" ? [{ role: "user", content: input }] : input;
    const system = all.filter((item) => item.role === "system" || item.role === "developer");
    return {
      system: [instructions, ...system.map((item) => textOf(item.content))].filter(Boolean).join("\n"),
      messages: readItems(all),
      tools: (tools ?? []).flatMap(toolNames),
    };
  },
  whole,
  stream(served) {
    const response = whole(served);
    const events: Event[] = [
      ["created", { response: { ...response, status: "in_progress", output: [], usage: null } }],
      ...items(served).flatMap(({ item, empty, events }, output_index): Event[] => [
        ["output_item.added", { output_index, item: { ...item, ...empty } }],
        ...events.map(([type, fields]): Event => [type, { output_index, item_id: item.id, ...fields }]),
        ["output_item.done", { output_index, item }],
      ]),
      ["completed", { response }],
    ];
    const lines = events.map(([type, fields], index) =>
      namedEvent(`response.${type}`, { sequence_number: index, ...fields }),
    );
    return { opening: lines.slice(0, -1), closing: lines.slice(-1) };
  },
  error: openAiError,
};
