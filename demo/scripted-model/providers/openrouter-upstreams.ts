import type { ListedModel } from "../catalogue";
import { type ChatBody, type ChatMessage, partsOf } from "../chat-protocol";
import { cacheParts, minimumCached } from "../claude/claude-cache";
import { CLAUDE_RULES } from "../claude/claude-rules";
import { thinkingBlock } from "../claude/thinking";
import { markedCache } from "../marked-cache";
import { automaticCache } from "../prefix-cache";
import type { Served } from "../protocol";
import type { CacheCounts, ModelCall, Rule } from "../provider-server";
import { sign } from "../signatures";
import { openAiCache } from "./openai-cache";
import { badRequest, type DetailedError, firstRefusal, inFieldOrder } from "./openai-style";
import { asClaudeCall, CLAUDE_FORMAT } from "./openrouter-claude";
import { detailsOf, type ReasoningDetail } from "./openrouter-reasoning";

/** A provider behind OpenRouter. */
export interface Upstream {
  title: string;
  /** A piece of the reasoning's text. */
  thought(text: string): ReasoningDetail;
  /** What vouches for a reply's reasoning, if anything does. */
  seal(served: Served): ReasoningDetail | undefined;
  rules: Rule<ChatBody>[];
  openCache(now: () => number): (call: ModelCall<ChatBody>) => CacheCounts;
}

const GEMINI_FORMAT = "google-gemini-v1";

/** OpenRouter passes an upstream's refusal on as text inside its own. */
function passedOn(title: string, raw: string): DetailedError {
  return badRequest("Provider returned error", { details: { raw, provider_name: title } });
}

/** The prompt as a model that takes no marks reads it, where a string is one part of text. */
function unmarkedParts({ tools, messages }: ChatBody): unknown[] {
  const unmarked = (holder: object): object => ({ ...holder, cache_control: undefined });
  const contentOf = (message: ChatMessage): object[] =>
    typeof message.content === "string" ? [{ type: "text", text: message.content }] : partsOf(message).map(unmarked);
  return [
    tools?.map(unmarked),
    ...messages.map((message) => inFieldOrder({ ...unmarked(message), content: contentOf(message) })),
  ];
}

const claude: Upstream = {
  title: "Anthropic",
  thought: (text) => ({ type: "reasoning.text", format: CLAUDE_FORMAT, index: 0, text }),
  seal({ reasoning, call }) {
    if (!reasoning) return undefined;
    const { body, model } = asClaudeCall(call as ModelCall<ChatBody>);
    const shown = { ...body, thinking: { type: "adaptive", display: "summarized" } };
    return { ...claude.thought(""), signature: thinkingBlock(reasoning, shown, model).signature };
  },
  rules: CLAUDE_RULES.map(({ name, source, check }) => ({
    name: `Claude: ${name}`,
    source,
    check(call) {
      const refusal = check(asClaudeCall(call));
      if (!refusal) return false;
      const error = { type: "invalid_request_error", message: typeof refusal === "string" ? refusal : refusal.message };
      return passedOn(claude.title, JSON.stringify({ type: "error", error }));
    },
  })),
  openCache(now) {
    const cache = markedCache(now);
    return (call) => cache(call.model.name, cacheParts(asClaudeCall(call)), minimumCached(call));
  },
};

function geminiRefusal(message: string, preface = ""): DetailedError {
  const raw = JSON.stringify({ error: { code: 400, message, status: "INVALID_ARGUMENT" } });
  return passedOn(gemini.title, preface + raw);
}

function seals(message: ChatMessage): ReasoningDetail[] {
  return detailsOf(message, GEMINI_FORMAT).filter(({ type }) => type === "reasoning.encrypted");
}

const gemini: Upstream = {
  title: "Google AI Studio",
  thought: (text) => ({ type: "reasoning.text", format: GEMINI_FORMAT, index: 0, text }),
  // A reply's first call is signed, even if no reasoning is shown.
  seal: ({ calls: [first], call }) =>
    first && call.model.thinking !== "none"
      ? { type: "reasoning.encrypted", format: GEMINI_FORMAT, index: 0, id: first.id, data: sign("gemini", first.id) }
      : undefined,
  rules: [
    {
      name: "Gemini: signatures",
      source: "https://github.com/massgen/MassGen/issues/665",
      check: ({ body }) =>
        body.messages.flatMap(seals).some(({ id, data }) => data !== sign("gemini", id)) &&
        geminiRefusal("Corrupted thought signature."),
    },
    {
      name: "Gemini: calls since the last user's message are signed",
      source: "https://github.com/massgen/MassGen/issues/624",
      check: ({ body: { messages }, model }) =>
        model.thinking !== "none" &&
        firstRefusal(messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1), (message) => {
          const first = message.tool_calls?.[0];
          return (
            first &&
            !seals(message).some(({ id }) => id === first.id) &&
            geminiRefusal(
              `Function call is missing a thought_signature in functionCall parts. Additional data, function call \`default_api:${first.function.name}\`.`,
              "Gemini models require OpenRouter reasoning details to be preserved in each request. Upstream error: ",
            )
          );
        }),
    },
  ],
  // https://openrouter.ai/docs/guides/best-practices/prompt-caching gives three to five minutes.
  openCache(now) {
    const cached = automaticCache({ now, lifetimeMs: 3 * 60_000, minimumTokens: 4_096 });
    return ({ body, model }) => ({ cacheReadTokens: cached(model.name, unmarkedParts(body)) });
  },
};

const other: Upstream = {
  title: "OpenAI",
  thought: (summary) => ({ type: "reasoning.summary", format: "openai-responses-v1", index: 0, summary }),
  seal: () => undefined,
  rules: [],
  openCache(now) {
    const cache = openAiCache(now, "24h");
    return (call) => cache(call, unmarkedParts(call.body));
  },
};

export const UPSTREAMS = [claude, gemini, other];

/** A model's name starts with its maker. */
export function upstreamOf({ name, maker }: ListedModel): Upstream {
  const named = /^~?([^/]+)\//.exec(name)?.[1] ?? maker;
  return named === "anthropic" ? claude : named === "google" ? gemini : other;
}
