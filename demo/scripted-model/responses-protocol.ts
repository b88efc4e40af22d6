import { CHARACTERS_PER_TOKEN } from "./count-tokens";
import { type Content, halves, namedEvent, openAiError, type Protocol, type Served, textOf } from "./protocol";
import type { ScriptedError, ScriptedMessage } from "./script";
import { sign } from "./signatures";

export interface Item {
  type?: string;
  id?: string | null;
  role?: string;
  content?: Content;
  output?: Content;
  call_id?: string;
  encrypted_content?: string | null;
  [field: string]: unknown;
}

interface Tool {
  type: string;
  name?: string;
  parameters?: unknown;
  strict?: boolean | null;
  tools?: Tool[];
}

export interface ResponsesBody {
  instructions?: string;
  input: string | Item[];
  tools?: Tool[];
  reasoning?: { effort?: string | null; summary?: string | null } | null;
  include?: string[] | null;
  [field: string]: unknown;
}

type Event = [type: string, fields: object];

/** A part of the output's tokens. */
export function reasoningTokens({ reasoning, usage }: Served): number {
  return Math.min(usage.outputTokens, Math.ceil(reasoning.length / CHARACTERS_PER_TOKEN));
}

export function itemsOf({ input }: ResponsesBody): Item[] {
  return typeof input === "string" ? [{ role: "user", content: input }] : input;
}

/** Only the provider that wrote it can read it, and it names its item. */
export function encryptedReasoning(provider: string, itemId: string): string {
  return `${sign(provider, itemId)}.${itemId}`;
}

/** Azure's filter stops a reply. OpenAI's model declines in a part of its own. */
function stopReason({ ending, call }: Served): string | undefined {
  if (ending === "output limit") return "max_output_tokens";
  return ending === "refusal" && call.request.provider === "azure" ? "content_filter" : undefined;
}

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

interface Output {
  item: { id: string; [field: string]: unknown };
  /** What differs when the item is first announced. */
  empty: object;
  events: Event[];
}

function thought({ id, reasoning, call }: Served): Output {
  const part = { type: "summary_text", text: reasoning };
  const isShown = Boolean((call.body as ResponsesBody).reasoning?.summary);
  const encrypted = encryptedReasoning(call.request.provider, `rs_${id}`);
  const events: Event[] = [
    ["reasoning_summary_part.added", { summary_index: 0, part: { ...part, text: "" } }],
    ["reasoning_summary_text.delta", { summary_index: 0, delta: reasoning }],
    ["reasoning_summary_part.done", { summary_index: 0, part }],
  ];
  return {
    item: { type: "reasoning", id: `rs_${id}`, encrypted_content: encrypted, summary: isShown ? [part] : [] },
    // It may be incomplete until the item is done: openai (PyPI), types/responses/response_reasoning_item_param.py.
    empty: { summary: [], encrypted_content: halves(encrypted)[0] },
    events: isShown ? events : [],
  };
}

function message(id: string, kind: "output_text" | "refusal", text: string): Output {
  const field = kind === "refusal" ? "refusal" : "text";
  const logprobs = kind === "output_text" && { logprobs: [] };
  const part = { type: kind, [field]: text, ...(logprobs && { annotations: [], ...logprobs }) };
  return {
    item: { type: "message", id, role: "assistant", status: "completed", content: [part] },
    empty: { status: "in_progress", content: [] },
    events: [
      ["content_part.added", { content_index: 0, part: { ...part, [field]: "" } }],
      ...halves(text).map((delta): Event => [`${kind}.delta`, { content_index: 0, delta, ...logprobs }]),
      [`${kind}.done`, { content_index: 0, [field]: text, ...logprobs }],
      ["content_part.done", { content_index: 0, part }],
    ],
  };
}

function items(served: Served): Output[] {
  const { id, reasoning, text, calls, refusal, ending } = served;
  const functionCalls = calls.map(({ id, tool, json, namespace }, index) => ({
    item: {
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name: tool,
      namespace,
      arguments: json,
      status: ending === "output limit" && index === calls.length - 1 ? "incomplete" : "completed",
    },
    empty: { status: "in_progress", arguments: "" },
    events: [
      ...halves(json).map((delta): Event => ["function_call_arguments.delta", { delta }]),
      ["function_call_arguments.done", { name: tool, arguments: json }],
    ] satisfies Event[],
  }));
  return [
    ...(reasoning ? [thought(served)] : []),
    ...(text ? [message(`msg_${id}`, "output_text", text)] : []),
    ...functionCalls,
    ...(refusal && !stopReason(served) ? [message(`msg_${id}_refusal`, "refusal", refusal)] : []),
  ];
}

/** A response repeats these settings of its request. */
function settingsOf(body: Record<string, unknown>): object {
  const usual = {
    instructions: null,
    tools: [],
    tool_choice: "auto",
    parallel_tool_calls: true,
    metadata: {},
    temperature: 1,
    top_p: 1,
  };
  return Object.fromEntries(Object.entries(usual).map(([name, value]) => [name, body[name] ?? value]));
}

function whole(served: Served): object {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = served.usage;
  const reason = stopReason(served);
  return {
    id: `resp_${served.id}`,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model: served.model,
    status: reason ? "incomplete" : "completed",
    incomplete_details: reason ? { reason } : null,
    error: null,
    ...settingsOf(served.call.body),
    output: items(served).map(({ item }) => item),
    usage: {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: cacheReadTokens, cache_write_tokens: cacheWriteTokens },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: reasoningTokens(served) },
      total_tokens: inputTokens + outputTokens,
    },
  };
}

function failureEvents({ status, message = `Error ${status}`, code }: ScriptedError, response: object): Event[] {
  const error = { code: code ?? (status === 429 ? "rate_limit_exceeded" : "server_error"), message };
  return [
    ["error", { ...error, param: null }],
    ["failed", { response: { ...response, status: "failed", error } }],
  ];
}

export const responsesProtocol: Protocol = {
  name: "responses",
  read(body) {
    const { instructions, tools } = body as ResponsesBody;
    const all = itemsOf(body as ResponsesBody);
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
    const unfinished = { ...response, incomplete_details: null, output: [], usage: null };
    const events: Event[] = [
      ["created", { response: { ...unfinished, status: "in_progress" } }],
      ...items(served).flatMap(({ item, empty, events }, output_index): Event[] => [
        ["output_item.added", { output_index, item: { ...item, ...empty } }],
        ...events.map(([type, fields]): Event => [type, { output_index, item_id: item.id, ...fields }]),
        ["output_item.done", { output_index, item }],
      ]),
    ];
    const ending: Event[] = served.failure
      ? failureEvents(served.failure, unfinished)
      : [[stopReason(served) ? "incomplete" : "completed", { response }]];
    const lines = [...events, ...ending].map(([type, fields], index) =>
      namedEvent(type === "error" ? type : `response.${type}`, { sequence_number: index, ...fields }),
    );
    return { opening: lines.slice(0, events.length), closing: lines.slice(events.length) };
  },
  error: openAiError,
};
