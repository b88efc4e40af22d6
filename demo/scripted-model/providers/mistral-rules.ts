import { Ajv } from "ajv";
import { type ChatBody, type ChatMessage, partsOf } from "../chat-protocol";
import type { Rule } from "../provider-server";
import { refuseBySchema } from "./mistral-schema";
import { badRequest, type DetailedError, firstRefusal, pastCalls } from "./openai-style";

const VALIDATOR = "mistral-common 1.13 (PyPI), protocol/instruct/validator.py";
const DOCS = "https://github.com/mistralai/platform-docs-public";
const MAX_TOOLS = 128;
const MAY_FOLLOW: Record<string, string[]> = {
  system: ["system", "user", "assistant"],
  user: ["system", "user", "assistant"],
  assistant: ["user", "assistant", "tool"],
  tool: ["assistant", "tool"],
};

let ajv: Ajv | undefined;

function outOfOrder(message: string): DetailedError {
  return badRequest(message, { type: "invalid_request_message_order", code: "3230" });
}

function invalidArguments(message: string): DetailedError {
  return badRequest(message, { type: "invalid_request_invalid_args", code: "3051" });
}

function pairingProblem(messages: ChatMessage[]): string | undefined {
  let [called, answered] = [new Set<unknown>(), new Set<unknown>()];
  for (const { role, tool_calls: calls, tool_call_id: id } of messages) {
    if (role === "tool") {
      if (answered.has(id)) return `Duplicate tool call id ${id} in tool results`;
      if (!called.has(id)) return `Unexpected tool call id ${id} in tool results`;
      answered.add(id);
    } else if (role === "assistant") {
      if (called.size !== answered.size) break;
      const ids = (calls ?? []).map((call) => call.id);
      const repeated = ids.find((one, index) => ids.indexOf(one) < index);
      if (repeated) return `Duplicate tool call id ${repeated} in assistant message`;
      [called, answered] = [new Set(ids), new Set()];
    }
  }
  return called.size === answered.size ? undefined : "Not the same number of function calls and responses";
}

/** `npm run check:mistral` compares those that cite the validator with the validator itself. */
export const MISTRAL_RULES: Rule<ChatBody>[] = [
  {
    name: "schema",
    source: `@mistralai/mistralai, chatcompletionrequest.ts; ${DOCS}, openapi.yaml`,
    check: ({ body }) => refuseBySchema(body),
  },
  {
    name: "effort",
    // The docs name these two levels. That others are refused, and any by a model that does not think, is an assumption.
    source: `${DOCS}, studio/conversations/reasoning`,
    check({ body: { reasoning_effort: effort, messages }, model }) {
      if (model.thinking === "none") {
        if (effort) return invalidArguments("reasoning_effort is not enabled for this model");
        const hasThinking = messages.flatMap(partsOf).some(({ type }) => type === "thinking");
        return hasThinking && invalidArguments("Reasoning input is not enabled for this model");
      }
      return (
        !["none", "high"].includes(effort ?? "none") &&
        invalidArguments(
          `reasoning_effort='${effort}' is not supported for this model. Must be one of (<ReasoningEffort.none: 'none'>, <ReasoningEffort.high: 'high'>)`,
        )
      );
    },
  },
  {
    name: "images",
    source: "an assumption, from `vision` in the list of models",
    check: ({ request, model }) =>
      request.images.length > 0 && !model.seesImages && invalidArguments("Image input is not enabled for this model"),
  },
  {
    name: "first and last role",
    source: VALIDATOR,
    check({ body: { messages } }) {
      const last = messages.at(-1);
      if (!last) return outOfOrder("Conversation must have at least one message");
      if (messages.length === 1 && last.role !== "user" && last.role !== "system") {
        return outOfOrder("Conversation must start with a user message or system message");
      }
      return (
        last.role === "assistant" &&
        !last.prefix &&
        outOfOrder("Expected last role User or Tool (or Assistant with prefix) for serving but got assistant")
      );
    },
  },
  {
    name: "order of roles",
    // The validator has come to allow a user's message after a tool's. The service was seen to refuse it.
    source: `${VALIDATOR}; https://github.com/datapizza-labs/datapizza-ai/issues/98`,
    check: ({ body: { messages } }) =>
      firstRefusal(messages.slice(1), ({ role }, index) => {
        const before = messages[index]?.role ?? "";
        return !MAY_FOLLOW[before]?.includes(role) && outOfOrder(`Unexpected role '${role}' after role '${before}'`);
      }),
  },
  {
    name: "calls and results",
    source: VALIDATOR,
    check({ body }) {
      const problem = pairingProblem(body.messages);
      return problem && outOfOrder(problem);
    },
  },
  {
    name: "empty reply",
    source: "https://github.com/OpenHands/OpenHands/issues/8685",
    check: ({ body }) =>
      body.messages.some(
        ({ role, content, tool_calls }) => role === "assistant" && !content?.length && !tool_calls?.length,
      ) && "Assistant message must have either content or tool_calls, but not none.",
  },
  {
    name: "prefix",
    source: VALIDATOR,
    check: ({ body }) =>
      body.messages.slice(0, -1).some(({ prefix }) => prefix) &&
      "Assistant message with prefix True must be last message",
  },
  {
    name: "ids",
    // Only models with a tokenizer before version 13 ask this, but no list says which those are.
    source: VALIDATOR,
    check: ({ body }) =>
      firstRefusal(
        pastCalls(body),
        ({ id }) =>
          !/^[a-zA-Z0-9]{9}$/.test(id) && `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`,
      ),
  },
  {
    name: "tool names",
    source: VALIDATOR,
    check: ({ body }) =>
      firstRefusal(
        [...[...pastCalls(body), ...(body.tools ?? [])].map((named) => named.function), ...body.messages],
        ({ name }) =>
          typeof name === "string" &&
          !/^[a-zA-Z0-9_-]{1,64}$/.test(name) &&
          `Function name was ${name} but must be a-z, A-Z, 0-9, or contain underscores and dashes, with a maximum length of 64.`,
      ),
  },
  {
    name: "tool schemas",
    source: VALIDATOR,
    check: ({ body }) =>
      firstRefusal(body.tools, (tool) => {
        ajv ??= new Ajv();
        const isValid = ajv.validate("http://json-schema.org/draft-07/schema", tool.function.parameters);
        return !isValid && `Invalid tool schema: ${ajv.errorsText()}`;
      }),
  },
  {
    name: "number of tools",
    source: `${DOCS}, resources/known-limitations`,
    check: ({ request: { tools } }) => tools.length > MAX_TOOLS && `Maximum number of tools per request: ${MAX_TOOLS}`,
  },
  {
    name: "window",
    source: `${DOCS}, resources/known-limitations`,
    check: ({ inputTokens, model }) =>
      inputTokens > model.window &&
      invalidArguments(
        `Prompt contains ${inputTokens} tokens and 0 draft tokens, too large for model with ${model.window} maximum context length`,
      ),
  },
];
