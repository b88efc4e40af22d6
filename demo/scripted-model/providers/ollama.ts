import { createHash } from "node:crypto";
import type { ListedModel } from "../catalogue";
import { type ChatBody, chatProtocolWith, partsOf, totalCounts } from "../chat-protocol";
import { tokensIn } from "../count-tokens";
import type { Protocol, Served } from "../protocol";
import type { CallRoute, ImitatedProvider, ModelCall, PageRoute, Rule } from "../provider-server";
import type { ScriptedError } from "../script";
import { argumentsOf, createdAt, firstRefusal, isThinkingLevel, modelsPage, pastCalls, wordsOf } from "./openai-style";

declare module "../catalogue" {
  interface ListedModel {
    /** On Ollama, the window that it is loaded with, where that is less than it was trained for. */
    loadedWindow?: number;
  }
}

const SOURCE = "https://github.com/ollama/ollama";
const EFFORTS = ["minimal", "low", "medium", "high", "xhigh", "ultra", "max", "none"];
const KEEP_ALIVE_MS = 5 * 60_000;
const ERROR_TYPES: Record<number, string> = { 400: "invalid_request_error", 404: "not_found_error" };

function tagged(name: string): string {
  return name.includes(":") ? name : `${name}:latest`;
}

function windowOf(model: ListedModel): number {
  return model.loadedWindow ?? model.window;
}

/**
 * The tokens that the model reads. The oldest messages are dropped until the rest fit, but never the system's or the
 * last (server/prompt.go). If that is still too long, half a window of it is kept (llm/llama_server.go).
 */
function tokensAfterCutting({ body, inputTokens, model }: ModelCall<ChatBody>): number {
  const window = windowOf(model);
  let tokens = inputTokens;
  for (const message of body.messages.slice(0, -1)) {
    if (tokens <= window) break;
    if (message.role !== "system") tokens -= tokensIn(message, JSON.stringify(message));
  }
  return Math.ceil(tokens <= window ? tokens : window / 2);
}

const RULES: Rule<ChatBody>[] = [
  {
    name: "content",
    source: `${SOURCE}, openai/openai.go`,
    check: ({ body }) =>
      firstRefusal(body.messages, (message) => {
        if ((message.content ?? message.tool_calls ?? null) === null) return "invalid message content type: <nil>";
        const isKnown = partsOf(message).every(({ type }) => ["text", "image_url", "input_audio"].includes(type));
        return !isKnown && "invalid message format";
      }),
  },
  {
    name: "past arguments",
    source: `${SOURCE}, openai/openai.go`,
    check: ({ body }) =>
      pastCalls(body)
        .map(argumentsOf)
        .some((parsed) => typeof parsed !== "object" || Array.isArray(parsed)) && "invalid tool call arguments",
  },
  {
    name: "effort",
    source: `${SOURCE}, openai/openai.go and server/routes.go`,
    check({ body: { reasoning_effort: effort }, model, request }) {
      if (effort && !EFFORTS.includes(effort)) {
        return `invalid reasoning value: "${effort}" (must be "${EFFORTS.slice(0, -1).join('", "')}", or "none")`;
      }
      return isThinkingLevel(effort) && model.thinking === "none" && `"${request.model}" does not support thinking`;
    },
  },
  {
    name: "tools",
    source: `${SOURCE}, server/routes.go and server/images.go`,
    check: ({ request, model }) =>
      request.tools.length > 0 &&
      !model.callsTools &&
      `registry.ollama.ai/library/${tagged(model.name)} does not support tools`,
  },
];

const chunks = chatProtocolWith({
  envelope: () => ({ system_fingerprint: "fp_ollama" }),
  reasoning: (text) => ({ reasoning: text }),
  wholeCalls: true,
  refusal: "text",
  counts: totalCounts,
  // middleware/openai.go reads an error in a stream as an empty piece of the reply.
  failure: (_, chunk) => [chunk({ choices: [{ index: 0, delta: { content: "" }, finish_reason: null }] })],
});

/** Ollama parses a call itself, so one that is cut off is never seen. */
function withoutCutCall(served: Served): Served {
  return served.ending === "output limit" ? { ...served, calls: served.calls.slice(0, -1) } : served;
}

const protocol: Protocol = {
  ...chunks,
  whole: (served) => chunks.whole(withoutCutCall(served)),
  stream: (served, body) => chunks.stream(withoutCutCall(served), body),
};

/** The shapes of this and the pages below are from api/types.go. */
function description(model: ListedModel): { details: object; capabilities: string[]; modified_at: string } {
  const abilities = {
    completion: true,
    tools: model.callsTools,
    vision: model.seesImages,
    thinking: model.thinking !== "none",
  };
  return {
    modified_at: new Date(model.released).toISOString(),
    details: {
      parent_model: "",
      format: "gguf",
      family: "llama",
      families: ["llama"],
      parameter_size: "8.0B",
      quantization_level: "Q4_K_M",
    },
    capabilities: Object.entries(abilities).flatMap(([ability, has]) => (has ? [ability] : [])),
  };
}

function file({ name }: ListedModel): object {
  const digest = createHash("sha256").update(name).digest("hex");
  return { name: tagged(name), model: tagged(name), size: 4_900_000_000, digest };
}

function unknownModel(name: string): ScriptedError {
  return { status: 404, message: `model '${name}' not found` };
}

/** It asks for no key, and reports no cache hits. */
export const ollama: ImitatedProvider = {
  maker: "library",
  open({ url, catalogue, now }) {
    const { all, current, find } = catalogue;
    const pulled = (name: string, models = current): ListedModel | undefined =>
      models.find((model) => tagged(model.name) === tagged(name));
    catalogue.find = (name) => find(pulled(name, all)?.name ?? name);
    const loaded = new Map<string, { model: ListedModel; until: number }>();

    const load = (model: ListedModel): void => {
      loaded.set(tagged(model.name), { model, until: now() + KEEP_ALIVE_MS });
    };
    const aboutModel = (path: RegExp, answer: (model: ListedModel) => unknown): PageRoute => ({
      method: "POST",
      path,
      answer({ raw }) {
        const name = String(JSON.parse(raw).model);
        const model = catalogue.find(name);
        return model ? { json: answer(model) } : unknownModel(name);
      },
    });

    const chat: CallRoute<ChatBody> = {
      path: /^\/v1\/chat\/completions$/,
      protocol,
      rules: RULES,
      // This runs once for each call that is answered, just before the input is counted.
      cache(call) {
        load(call.model);
        call.inputTokens = tokensAfterCutting(call);
        return {};
      },
      thinks: ({ body, model }) => model.thinking !== "none" && body.reasoning_effort !== "none",
      error: (error) => ({
        error: { message: wordsOf(error), type: ERROR_TYPES[error.status] ?? "api_error", param: null, code: null },
      }),
    };
    const tags: PageRoute = {
      method: "GET",
      path: /^\/api\/tags$/,
      answer: () => ({ json: { models: current.map((model) => ({ ...file(model), ...description(model) })) } }),
    };
    const show = aboutModel(/^\/api\/show$/, (model) => ({
      ...description(model),
      model_info: { "general.architecture": "llama", "llama.context_length": model.window },
    }));
    // Only with no prompt, which loads the model.
    const generate = aboutModel(/^\/api\/generate$/, (model) => {
      load(model);
      return { model: model.name, response: "", done: true, done_reason: "load" };
    });
    const running: PageRoute = {
      method: "GET",
      path: /^\/api\/ps$/,
      answer() {
        const models = [...loaded.values()]
          .filter(({ until }) => until > now())
          .map(({ model, until }) => ({
            ...file(model),
            details: description(model).details,
            expires_at: new Date(until).toISOString(),
            size_vram: 0,
            context_length: windowOf(model),
          }));
        return { json: { models } };
      },
    };
    const names = modelsPage(/^\/v1\/models$/, current, (model) => ({
      id: tagged(model.name),
      created: createdAt(model),
      owned_by: "library",
    }));
    return {
      access: () => ({ baseUrl: url }),
      refuseCredential: () => null,
      calls: [chat],
      pages: [tags, show, generate, running, names],
      unknownModel,
      error: (error) => ({ error: wordsOf(error) }),
    };
  },
};
