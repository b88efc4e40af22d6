import { z } from "zod";
import type { WireRoute } from "@/server/core/agents/wire-route";
import { MillwrightError } from "@/server/core/errors";
import { THINKING_TOKENS } from "@/server/core/models/effort";
import { parseModelId } from "@/server/core/models/model-id";
import type { Model } from "../model/open-model";
import type { ToolResult } from "../tools/tool";

export const MCP_SERVER = "millwright";
/** How each agent names a tool of that server. */
export const MCP_PREFIX = new RegExp(`^(mcp_+)?${MCP_SERVER}(_+|$)`);

/** All else is dropped: hosted tools and stored state would be a way out of the sandbox, or a cost off the meter. */
const PASSED_FIELDS = [
  ...["system", "instructions", "messages", "input", "stream", "tool_choice", "parallel_tool_calls"],
  ...["temperature", "top_p", "top_k", "seed", "stop", "stop_sequences", "text", "response_format", "verbosity"],
  ...["cache_control", "prompt_cache_key"],
];
const THINKING_FIELDS = ["thinking", "reasoning", "reasoning_effort", "output_config", "include", "context_management"];

const LEAST_THINKING_TOKENS = 1_024;

const named = z.looseObject({ name: z.string() });
const toolSchema = z.looseObject({
  type: z.string().optional(),
  name: z.string().optional(),
  function: named.optional(),
  tools: z.array(named).optional(),
});
const items = z.array(z.record(z.string(), z.unknown()));
const limit = z.int().positive().nullish();
const requestSchema = z.looseObject({
  messages: items.optional(),
  input: z.union([z.string(), items]).optional(),
  tools: z.array(toolSchema).nullish(),
  stream: z.boolean().nullish(),
  thinking: z.looseObject({ budget_tokens: z.number().optional() }).nullish(),
  max_tokens: limit,
  max_output_tokens: limit,
  max_completion_tokens: limit,
});

/** A Messages, Responses or chat-completions request from inside the sandbox. */
export type WireRequest = z.infer<typeof requestSchema>;
export type WireTool = NonNullable<WireRequest["tools"]>[number];
type Item = Record<string, unknown>;

/** A provider would fetch the address, which gives the sandbox a way to send data out. */
function refuseAddresses(key: string, value: unknown): unknown {
  const { type, url } = (value ?? {}) as Item;
  const isFetched = ["image_url", "file_url"].includes(key) || (key === "source" && type === "url");
  const address = typeof value === "string" ? value : url;
  if (isFetched && typeof address === "string" && !address.startsWith("data:")) {
    throw new MillwrightError("invalid", "The gateway passes images and files as data only, not by address.");
  }
  return value;
}

export function parseWireRequest(json: string): WireRequest {
  const request = requestSchema.parse(JSON.parse(json));
  // Only content is checked: a tool's own arguments or schema may use the same names.
  const contents = itemsOf(request).flatMap((item) => [item.content, item.output].flat());
  const parts = contents.flatMap((part) => [part, (part as Item | null)?.content].flat());
  JSON.stringify(
    parts.filter((part) => !["tool_use", "tool_result"].includes(String((part as Item | null)?.type))),
    refuseAddresses,
  );
  return request;
}

function itemsOf({ messages = [], input }: WireRequest): Item[] {
  return Array.isArray(input) ? [...messages, ...input] : messages;
}

export function toolNames(tool: WireTool): string[] {
  return tool.tools?.map(({ name }) => name) ?? [tool.function?.name ?? tool.name ?? ""];
}

/** The tools that the agent itself runs; with `onlyOurs`, just those that Millwright serves. */
export function passedTools({ tools }: WireRequest, onlyOurs: boolean): WireTool[] {
  return (tools ?? [])
    .filter(({ type = "custom" }) => ["custom", "function", "namespace"].includes(type))
    .filter((tool) => !onlyOurs || MCP_PREFIX.test(tool.function?.name ?? tool.name ?? ""));
}

/** The results that the request carries, by the id of their call. */
export function resultsIn(request: WireRequest): Map<unknown, ToolResult> {
  const blocks = itemsOf(request).flatMap((item) => [item, ...(Array.isArray(item.content) ? item.content : [])]);
  const results = new Map<unknown, ToolResult>();
  for (const block of blocks as (Item | null)[]) {
    const id = block?.tool_use_id ?? block?.tool_call_id ?? (block?.output !== undefined && block.call_id);
    if (!block || !id) continue;
    const content = block.output ?? block.content ?? "";
    const text = Array.isArray(content) ? content.map((part) => part?.text ?? "").join("\n") : String(content);
    results.set(id, { output: text || "[No output.]", isError: block.is_error === true });
  }
  return results;
}

/** A Messages request whose thinking is of the model's kind, and leaves room for the answer. */
function fitThinking(body: Item, { access, facts }: Pick<Model, "access" | "facts">, maxOutputTokens: number): Item {
  const asked = body.thinking as WireRequest["thinking"];
  const needsBudget = facts.thinking === "budget" && asked?.type === "adaptive";
  const wanted = needsBudget ? THINKING_TOKENS[access.effort ?? "medium"] : asked?.budget_tokens;
  const config = body.output_config as Item | undefined;
  const fitted =
    facts.thinking === "budget" && config ? { ...body, output_config: { ...config, effort: undefined } } : body;
  if (wanted === undefined) return fitted;
  const budget = wanted < maxOutputTokens ? wanted : Math.floor(maxOutputTokens / 2);
  if (budget < LEAST_THINKING_TOKENS) return { ...fitted, thinking: undefined, context_management: undefined };
  return { ...fitted, thinking: { ...asked, type: "enabled", budget_tokens: budget } };
}

/** The request as it goes to the provider: for the role's model, within what was reserved, and with usage counted. */
export function upstreamBody(
  { request, tools, route }: { request: WireRequest; tools: WireTool[]; route: WireRoute },
  { access, facts }: Pick<Model, "access" | "facts">,
  maxOutputTokens: number,
): Item {
  // An agent takes a model that it does not know for one that thinks.
  const fields = facts.thinking === "none" ? PASSED_FIELDS : [...PASSED_FIELDS, ...THINKING_FIELDS];
  const passed = Object.fromEntries(fields.map((field) => [field, request[field]]));
  const body: Item = { ...passed, model: parseModelId(access.id).name, [route.outputField]: maxOutputTokens };
  if (tools.length > 0) body.tools = tools;
  else body.tool_choice = body.parallel_tool_calls = undefined;
  if (route.protocol === "responses") {
    const input = Array.isArray(request.input) ? request.input.filter((item) => !item.tools) : request.input;
    return { ...body, input, store: false };
  }
  if (route.protocol === "chat") {
    return request.stream && !route.countsUnasked ? { ...body, stream_options: { include_usage: true } } : body;
  }
  return fitThinking(body, { access, facts }, maxOutputTokens);
}
