import { Ajv2020 } from "ajv/dist/2020.js";
import type { ListedModel } from "../catalogue";
import { longestPngSide, refuseImages } from "../images";
import type { Rule } from "../provider-server";
import { cacheParts } from "./claude-cache";
import { isThinking, type MessagesBody, placedBlocks, type Turn, turnsOf, turnUnderWay } from "./messages-body";
import { forgedThinking, staleThinking } from "./thinking";

const DOCS = "https://platform.claude.com/docs/en/build-with-claude";
const ERRORS = "https://github.com/anthropics/skills/blob/main/skills/claude-api/shared/error-codes.md";
const CLAUDE_CODE = "https://github.com/anthropics/claude-code/issues";
const TOOL_CALLS = "https://platform.claude.com/docs/en/agents-and-tools/tool-use/handle-tool-calls";
const MAX_CACHE_MARKS = 4;
/** Each escape is matched whole, so that an escaped backslash starts none. A half pair is the group. */
const ESCAPES = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi;

/** Whether it is of a generation before Claude 4.5. */
export function isEarlyClaude({ maker, released }: ListedModel): boolean {
  return maker === "anthropic" && released < "2025-09-01";
}

const checkedSchemas = new Map<string, boolean>();
let ajv: Ajv2020 | undefined;

function isJsonSchema(schema: Record<string, unknown>): boolean {
  const json = JSON.stringify(schema);
  ajv ??= new Ajv2020({ code: { optimize: false } });
  if (!checkedSchemas.has(json))
    checkedSchemas.set(json, ajv.validateSchema({ ...schema, $schema: undefined }) === true);
  return checkedSchemas.get(json) === true;
}

function callIds(turn?: Turn): (string | undefined)[] {
  return (turn?.blocks ?? []).flatMap(({ block }) => (block.type === "tool_use" ? [block.id] : []));
}

function hasRepeat(values: unknown[]): boolean {
  return new Set(values).size < values.length;
}

const CONVERSATION_RULES: Rule<MessagesBody>[] = [
  {
    name: "whole characters",
    source: `${CLAUDE_CODE}/2108, ${CLAUDE_CODE}/50919`,
    check: ({ incoming: { raw } }) =>
      /\\ud[89a-f]/i.test(raw) &&
      [...raw.matchAll(ESCAPES)].some(([, half]) => half) &&
      "The request body is not valid JSON: no low surrogate in string",
  },
  {
    name: "starts with the user",
    source: ERRORS,
    check: ({ body }) => body.messages[0]?.role !== "user" && 'messages: first message must use the "user" role',
  },
  {
    name: "no prefill",
    source: "https://platform.claude.com/docs/en/api/errors",
    check: ({ body, model }) =>
      body.messages.at(-1)?.role === "assistant" &&
      ["effort", "either"].includes(model.thinking) &&
      "This model does not support assistant message prefill. The conversation must end with a user message.",
  },
  {
    name: "no empty content",
    // That a message with no block at all is refused is an assumption.
    source: "https://github.com/home-assistant/core/issues/175637, https://github.com/vercel/ai/issues/5576",
    check({ body }) {
      const empty = body.messages.findIndex(({ role, content }) => role !== "system" && content.length === 0);
      if (empty >= 0)
        return `messages.${empty}: all messages must have non-empty content except for the optional final assistant message`;
      const blocks = placedBlocks(body).map(({ block }) => block);
      const nested = blocks.flatMap(({ content }) => (Array.isArray(content) ? content : []));
      if ([...blocks, ...nested].some(({ text }) => text === ""))
        return "messages: text content blocks must be non-empty";
      if (blocks.some(({ text }) => text?.trim() === ""))
        return "messages: text content blocks must contain non-whitespace text";
      return (
        Array.isArray(body.system) &&
        body.system.some(({ text }) => !text) &&
        "system: text content blocks must be non-empty"
      );
    },
  },
  {
    name: "each call has its result, first in the next turn",
    source: `${TOOL_CALLS}, ${CLAUDE_CODE}/5705`,
    check({ body }) {
      const turns = turnsOf(body);
      for (const [at, turn] of turns.entries()) {
        const next = turns[at + 1]?.blocks.map(({ block }) => block) ?? [];
        const firstOther = next.findIndex(({ type }) => type !== "tool_result");
        const results = firstOther < 0 ? next : next.slice(0, firstOther);
        const missing = callIds(turn).filter((id) => !results.some(({ tool_use_id }) => tool_use_id === id));
        if (missing.length === 0) continue;
        return `messages.${turn.index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${missing.join(", ")}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`;
      }
    },
  },
  {
    name: "each result has its call",
    source: `${TOOL_CALLS}, ${CLAUDE_CODE}/6836`,
    check({ body }) {
      const turns = turnsOf(body);
      for (const [at, { blocks }] of turns.entries()) {
        const ids = callIds(turns[at - 1]);
        const stray = blocks.find(({ block }) => block.type === "tool_result" && !ids.includes(block.tool_use_id));
        if (!stray) continue;
        return `${stray.path}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${stray.block.tool_use_id}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`;
      }
    },
  },
  {
    name: "unique ids and names",
    // The report is of calls. That results and names must be unique too is an assumption.
    source: `${CLAUDE_CODE}/20901`,
    check({ body }) {
      if (hasRepeat(turnsOf(body).flatMap(callIds))) return "messages: `tool_use` ids must be unique";
      const answered = placedBlocks(body).flatMap(({ block }) => block.tool_use_id ?? []);
      if (hasRepeat(answered)) return "messages: each tool_use must have a single result.";
      return hasRepeat((body.tools ?? []).flatMap(({ name }) => name ?? [])) && "tools: Tool names must be unique.";
    },
  },
  {
    name: "a failed result says why",
    source: "https://github.com/jlevy/markform/issues/153",
    check({ body }) {
      const empty = placedBlocks(body).find(({ block }) => block.is_error && !block.content?.length);
      return empty && `${empty.path}.tool_result: content cannot be empty if \`is_error\` is true`;
    },
  },
  {
    name: "tool schemas",
    source: `${CLAUDE_CODE}/44788, https://github.com/ProfSynapse/nexus/issues/6`,
    check({ body }) {
      for (const [index, { input_schema: schema = {} }] of (body.tools ?? []).entries()) {
        const path = `tools.${index}.custom.input_schema`;
        if (schema.oneOf || schema.allOf || schema.anyOf)
          return `${path}: input_schema does not support oneOf, allOf, or anyOf at the top level`;
        if (!isJsonSchema(schema))
          return `${path}: JSON schema is invalid. It must match JSON Schema draft 2020-12 (https://json-schema.org/draft/2020-12).`;
      }
    },
  },
  {
    name: "images",
    source: `${DOCS}/vision`,
    check({ request: { images } }) {
      const maxPixels = images.length > 20 ? 2_000 : 8_000;
      const isTooLarge = images.some(({ bytes }) => longestPngSide(bytes) > maxPixels);
      return (
        refuseImages(images) ??
        (isTooLarge && `At least one of the image dimensions exceed max allowed size: ${maxPixels} pixels`)
      );
    },
  },
];

const THINKING_RULES: Rule<MessagesBody>[] = [
  {
    name: "the model's kind of thinking",
    source: `${DOCS}/thinking-troubleshooting`,
    check({ body, model }) {
      const type = body.thinking?.type;
      const takesEffort = model.thinking === "effort" || model.thinking === "either";
      if (type === "enabled" && model.thinking === "none") return `'${model.name}' does not support thinking.`;
      if (type === "adaptive" && !takesEffort) return "adaptive thinking is not supported on this model";
      if ((type === "enabled" && model.thinking === "effort") || (type === "disabled" && model.alwaysThinks)) {
        return `"thinking.type.${type}" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`;
      }
      return Boolean(body.output_config?.effort) && !takesEffort && "This model does not support the effort parameter.";
    },
  },
  {
    name: "a budget below max_tokens",
    source: ERRORS,
    check: ({ body }) =>
      (body.thinking?.budget_tokens ?? -1) >= body.max_tokens &&
      "`max_tokens` must be greater than `thinking.budget_tokens`.",
  },
  {
    name: "no sampling or forced tool where the model thinks",
    source: `${ERRORS}, ${DOCS}/thinking`,
    check({ body, model }) {
      const sampling = (["temperature", "top_p", "top_k"] as const).find((name) => body[name] !== undefined);
      if (sampling && model.thinking === "effort") return `\`${sampling}\` is deprecated for this model.`;
      if (body.thinking?.type !== "enabled") return;
      if ((body.temperature ?? 1) !== 1) return "`temperature` may only be set to 1 when thinking is enabled.";
      if (body.top_k !== undefined || (body.top_p ?? 1) < 0.95)
        return "`top_k` must be unset, and `top_p` at least 0.95, when thinking is enabled.";
      return (
        ["any", "tool"].includes(body.tool_choice?.type ?? "") &&
        "Thinking may not be enabled when tool_choice forces tool use."
      );
    },
  },
  {
    name: "thinking comes first, and not alone",
    source: `${CLAUDE_CODE}/20705, https://github.com/tailcallhq/forgecode/issues/2107`,
    check({ body }) {
      for (const { index, blocks } of turnsOf(body)) {
        const thoughts = blocks.map(({ block }) => isThinking(block));
        if (thoughts.at(-1))
          return `messages.${index}: The final block in an assistant message cannot be \`thinking\`.`;
        if (!thoughts.includes(true) || thoughts[0]) continue;
        return `messages.${index}.content.0: If an assistant message contains any thinking blocks, the first block must be thinking or redacted_thinking. Found ${blocks[0]?.block.type}.`;
      }
    },
  },
  {
    name: "with a budget, the turn under way starts with thinking",
    // The page on thinking says that the API now switches thinking off here, without a word. A test should notice.
    source: `${DOCS}/extended-thinking, ${CLAUDE_CODE}/20705`,
    check({ body }) {
      if (body.thinking?.type !== "enabled") return;
      const first = turnUnderWay(body).find(({ role }) => role === "assistant")?.blocks[0];
      if (!first || isThinking(first.block)) return;
      return `${first.path}.type: Expected \`thinking\` or \`redacted_thinking\`, but found \`${first.block.type}\`. When \`thinking\` is enabled, a final \`assistant\` message must start with a thinking block. To avoid this requirement, disable \`thinking\`.`;
    },
  },
  {
    name: "real signatures",
    source: "@anthropic-ai/sdk, ThinkingBlockParam in src/resources/messages/messages.ts",
    check({ body }) {
      const forged = forgedThinking(body);
      return forged && `${forged.path}: Invalid \`signature\` in \`thinking\` block`;
    },
  },
  {
    name: "thinking is bound to what came before it",
    source: `${DOCS}/preserved-thinking/prefix-checks`,
    check({ body, model }) {
      if (model.thinking === "budget" || body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block")
        return;
      const stale = staleThinking(body, model);
      if (!stale) return;
      return `${stale.path}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`;
    },
  },
];

const LIMIT_RULES: Rule<MessagesBody>[] = [
  {
    name: "number and order of cache marks",
    source: `${DOCS}/prompt-caching`,
    check(call) {
      const marks = cacheParts(call).filter(({ ttl }) => ttl);
      if (marks.length > MAX_CACHE_MARKS)
        return `A maximum of ${MAX_CACHE_MARKS} blocks with cache_control may be provided. Found ${marks.length}.`;
      const late = marks.find(({ ttl }, index) => ttl === "1h" && marks[index - 1]?.ttl === "5m");
      if (!late) return;
      return `${late.path}.cache_control.ttl: a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block. Note that blocks are processed in the following order: \`tools\`, \`system\`, \`messages\`.`;
    },
  },
  {
    name: "output limit",
    source: ERRORS,
    check: ({ body, model }) =>
      body.max_tokens > model.outputLimit &&
      `max_tokens: ${body.max_tokens} > ${model.outputLimit}, which is the maximum allowed number of output tokens for ${model.name}`,
  },
  {
    name: "window",
    source: `${DOCS}/context-windows, ${CLAUDE_CODE}/12186`,
    check: ({ inputTokens, model }) =>
      inputTokens > model.window && `prompt is too long: ${inputTokens} tokens > ${model.window} maximum`,
  },
  {
    name: "room for an early model's output",
    source: `${DOCS}/context-windows, https://github.com/docker/docker-agent/issues/569`,
    check: ({ body, inputTokens, model }) =>
      isEarlyClaude(model) &&
      inputTokens + body.max_tokens > model.window &&
      `input length and \`max_tokens\` exceed context limit: ${inputTokens} + ${body.max_tokens} > ${model.window}, decrease input length or \`max_tokens\` and try again`,
  },
];

/** What Claude refuses of a well-formed request, whoever serves it. */
export const CLAUDE_RULES = [...CONVERSATION_RULES, ...THINKING_RULES, ...LIMIT_RULES];
