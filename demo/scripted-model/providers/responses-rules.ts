import type { Rule } from "../provider-server";
import { encryptedReasoning, type Item, itemsOf, type ResponsesBody } from "../responses-protocol";
import {
  OPENAI_SPEC,
  OPENAI_TYPES,
  refuseLongId,
  refuseToolName,
  refuseUnknownField,
  sharedRules,
} from "./openai-rules";
import { refuseSchema, SCHEMA_SOURCE } from "./openai-schema";
import { badRequest, firstRefusal } from "./openai-style";

/** `client_metadata` is in no reference, but OpenAI's own Codex sends it. */
const FIELDS = `access_programs background background_options client_metadata context_management conversation image
  include input instructions max_output_tokens max_tool_calls metadata model moderation parallel_tool_calls
  previous_response_id prompt prompt_cache_key prompt_cache_options prompt_cache_retention reasoning safety_identifier
  service_tier storage_routing store stream stream_options temperature text tool_choice tools top_logprobs top_p
  truncation user`;
const REASONING_FIELDS = "context effort experimental generate_summary mode summary";

/** Items of other types pass unread. */
const ITEM_TYPES: Record<string, { idStart: string; required: string[]; optional: string }> = {
  message: { idStart: "msg", required: ["role", "content"], optional: "phase" },
  reasoning: { idStart: "rs", required: ["summary"], optional: "content encrypted_content" },
  function_call: { idStart: "fc", required: ["call_id", "name", "arguments"], optional: "caller namespace" },
  function_call_output: { idStart: "fc", required: ["output"], optional: "call_id caller name namespace" },
};
const MIN_OUTPUT_TOKENS = 16;

type Check = Rule<ResponsesBody>["check"];

function eachItem(refuse: (item: Item, at: string, call: Parameters<Check>[0]) => ReturnType<Check>): Check {
  return (call) => firstRefusal(itemsOf(call.body), (item, index) => refuse(item, `input[${index}]`, call));
}

function missing(param: string): ReturnType<Check> {
  return badRequest(`Missing required parameter: '${param}'.`, { code: "missing_required_parameter", param });
}

export const RESPONSES_RULES: Rule<ResponsesBody>[] = [
  {
    name: "known fields",
    source: `${OPENAI_TYPES}/responses/response_create_params.py`,
    check: ({ body }) =>
      refuseUnknownField(body, FIELDS) ||
      refuseUnknownField(body.reasoning ?? {}, REASONING_FIELDS, "reasoning.") ||
      (body.input === undefined && missing("input")),
  },
  {
    name: "an item's fields",
    source: `${OPENAI_SPEC}, InputItem`,
    check: eachItem((item, at) => {
      const shape = ITEM_TYPES[item.type ?? "message"];
      if (!shape) return false;
      return (
        refuseUnknownField(item, `type id status ${shape.required.join(" ")} ${shape.optional}`, `${at}.`) ||
        firstRefusal(shape.required, (field) => item[field] === undefined && missing(`${at}.${field}`))
      );
    }),
  },
  {
    name: "ids",
    source: `${OPENAI_SPEC}, FunctionCallOutputItemParam; https://github.com/nodetool-ai/nodetool/pull/4252`,
    check: eachItem(({ type = "message", id, call_id: callId }, at) => {
      const start = ITEM_TYPES[type]?.idStart;
      if (!start || typeof id !== "string" || id.startsWith(start)) return refuseLongId(`${at}.call_id`, callId);
      const message = `Invalid '${at}.id': '${id}'. Expected an ID that begins with '${start}'.`;
      return badRequest(message, { code: "invalid_value", param: `${at}.id` });
    }),
  },
  {
    name: "tool names",
    source: `${OPENAI_SPEC}, FunctionToolParam`,
    check: ({ body }) =>
      firstRefusal(
        body.tools,
        ({ type, name }, at) => type === "function" && refuseToolName(`tools[${at}].name`, name, 128),
      ),
  },
  {
    name: "tool schemas",
    source: SCHEMA_SOURCE,
    check: ({ body }) =>
      firstRefusal(body.tools, (tool, at) => tool.type === "function" && refuseSchema(`tools[${at}].parameters`, tool)),
  },
  {
    name: "least output",
    source: `${OPENAI_SPEC}, CreateResponse`,
    check: ({ request: { maxOutputTokens = MIN_OUTPUT_TOKENS } }) =>
      maxOutputTokens < MIN_OUTPUT_TOKENS &&
      badRequest(
        `Invalid 'max_output_tokens': integer below minimum value. Expected a value >= ${MIN_OUTPUT_TOKENS}, but got ${maxOutputTokens} instead.`,
        { code: "integer_below_min_value", param: "max_output_tokens" },
      ),
  },
  ...sharedRules<ResponsesBody>("reasoning.effort", (body) => body.reasoning?.effort),
  {
    name: "encrypted reasoning needs a reasoning model",
    source: "an assumption: @ai-sdk/openai asks for it only of a reasoning model",
    check: ({ body, model }) =>
      model.thinking === "none" &&
      body.include?.includes("reasoning.encrypted_content") &&
      badRequest("Encrypted content is not supported with this model.", { param: "include" }),
  },
  {
    name: "nothing is stored",
    source: "https://github.com/continuedev/continue/issues/9101",
    check: eachItem(
      ({ type, id, encrypted_content: encrypted }, _, { body }) =>
        body.store === false &&
        (type === "item_reference" || (type === "reasoning" && Boolean(id) && !encrypted)) &&
        badRequest(
          `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false. Try again with \`store\` set to true, or remove this item from your input.`,
          { status: 404, param: "input" },
        ),
    ),
  },
  {
    name: "encrypted reasoning",
    source: "https://github.com/openai/codex/issues/35334; https://github.com/BerriAI/litellm/pull/15782",
    check: eachItem(({ type, id, encrypted_content: encrypted }, _, { request }) => {
      if (type !== "reasoning" || !encrypted) return false;
      const writtenFor = encrypted.split(".")[1] ?? "";
      const isReadable = encrypted === encryptedReasoning(request.provider, writtenFor);
      if (isReadable && (id ?? writtenFor) === writtenFor) return false;
      const reason = isReadable ? "item_id did not match the target item id" : "could not be decrypted or parsed";
      const message = `The encrypted content for item ${id} could not be verified. Reason: Encrypted content ${reason}.`;
      return badRequest(message, { code: "invalid_encrypted_content" });
    }),
  },
  {
    name: "reasoning leads to a reply",
    source: "https://github.com/vercel/ai/issues/7099; https://github.com/continuedev/continue/issues/11721",
    check: ({ body }) =>
      firstRefusal(itemsOf(body), ({ type, id }, index) => {
        if (type !== "reasoning" || !id) return false;
        const next = itemsOf(body)[index + 1];
        const isAlone = !next || (next.role ?? "assistant") !== "assistant" || next.type?.endsWith("_output");
        const message = `Item '${id}' of type 'reasoning' was provided without its required following item.`;
        return isAlone && badRequest(message, { param: "input" });
      }),
  },
  {
    name: "calls and results",
    source:
      "https://github.com/openai/openai-agents-python/issues/673; https://github.com/continuedev/continue/issues/8773",
    check({ body }) {
      const items = itemsOf(body);
      const idsOf = (wanted: string): Set<unknown> =>
        new Set(items.filter(({ type }) => type === wanted).map((item) => item.call_id));
      const [calls, outputs] = [idsOf("function_call"), idsOf("function_call_output")];
      // A call may be among the items that the server stored.
      const isWhole = !body.previous_response_id && !body.conversation && idsOf("item_reference").size === 0;
      const message =
        firstRefusal([...calls], (id) => !outputs.has(id) && `No tool output found for function call ${id}.`) ||
        firstRefusal(
          [...outputs],
          (id) => isWhole && !calls.has(id) && `No tool call found for function call output with call_id ${id}.`,
        );
      return message && badRequest(message, { param: "input" });
    },
  },
  {
    name: "window",
    source: `${OPENAI_TYPES}/responses/response_create_params.py, truncation`,
    check: ({ body, inputTokens, model }) =>
      inputTokens > model.window &&
      body.truncation !== "auto" &&
      badRequest("Your input exceeds the context window of this model. Please adjust your input and try again.", {
        code: "context_length_exceeded",
        param: "input",
      }),
  },
];
