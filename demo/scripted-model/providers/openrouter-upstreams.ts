import type { ListedModel } from "../catalogue";
import { type ChatBody, type ChatMessage, partsOf } from "../chat-protocol";
import { refuseImages } from "../images";
import { automaticCache, prefixesOf } from "../prefix-cache";
import type { Served } from "../protocol";
import type { CacheCounts, ModelCall, Rule } from "../provider-server";
import { sign } from "../signatures";
import { keptPrefixes } from "./kept-prefixes";
import { openAiCache } from "./openai-cache";
import { badRequest, type DetailedError, firstRefusal, unpaired } from "./openai-style";

export interface ReasoningDetail {
  type: "reasoning.text" | "reasoning.summary" | "reasoning.encrypted";
  format: string;
  index: number;
  id?: string;
  text?: string;
  summary?: string;
  signature?: string;
  data?: string;
}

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

interface Mark {
  ttl?: string;
}

const MINUTE = 60_000;
const CACHING = "https://openrouter.ai/docs/guides/best-practices/prompt-caching";
const REASONING = "https://openrouter.ai/docs/guides/best-practices/reasoning-tokens";
const CLAUDE_FORMAT = "anthropic-claude-v1";
const GEMINI_FORMAT = "google-gemini-v1";
const MAX_MARKS = 4;
const MINIMUM_TOKENS = 1_024;

function detailsOf(message: ChatMessage, format: string): ReasoningDetail[] {
  return ((message.reasoning_details ?? []) as ReasoningDetail[]).filter((detail) => detail.format === format);
}

/** OpenRouter passes an upstream's refusal on as text inside its own. */
function passedOn(title: string, raw: string): DetailedError {
  return badRequest("Provider returned error", { details: { raw, provider_name: title } });
}

function claudeRule(name: string, source: string, check: (call: ModelCall<ChatBody>) => unknown): Rule<ChatBody> {
  return {
    name: `Claude: ${name}`,
    source,
    check(call) {
      const message = check(call);
      const error = { type: "invalid_request_error", message };
      return Boolean(message) && passedOn("Anthropic", JSON.stringify({ type: "error", error }));
    },
  };
}

/** The marks of the tools, and of each message. One at the top of the request goes on the last message. */
function marksOf({ tools, messages, cache_control: automatic }: ChatBody): Mark[][] {
  const marks = (holders: object[]): Mark[] =>
    holders.flatMap((holder) => (holder as { cache_control?: Mark }).cache_control ?? []);
  const all = [marks(tools ?? []), ...messages.map((message) => marks([...partsOf(message), message]))];
  if (automatic && all.at(-1)?.length === 0) all.at(-1)?.push(automatic);
  return all;
}

/** The prompt as the model reads it: without marks, and with a string as one part of text. */
function unmarkedParts(body: ChatBody): unknown[] {
  const unmarked = (holder: object): object => ({ ...holder, cache_control: undefined });
  const messages = body.messages.map((message) => ({
    ...unmarked(message),
    content:
      typeof message.content === "string" ? [{ type: "text", text: message.content }] : partsOf(message).map(unmarked),
  }));
  return [body.tools?.map(unmarked), ...messages];
}

const claude: Upstream = {
  title: "Anthropic",
  thought: (text) => ({ type: "reasoning.text", format: CLAUDE_FORMAT, index: 0, text }),
  seal: ({ reasoning }) => (reasoning ? { ...claude.thought(""), signature: sign("claude", reasoning) } : undefined),
  rules: [
    claudeRule("signatures", REASONING, ({ body }) =>
      firstRefusal(
        body.messages,
        (message, at) =>
          detailsOf(message, CLAUDE_FORMAT).some(({ text, signature }) => signature !== sign("claude", text)) &&
          `messages.${at}.content.0: Invalid \`signature\` in \`thinking\` block`,
      ),
    ),
    claudeRule("cache marks", CACHING, ({ body }) => {
      const marks = marksOf(body).flat();
      if (marks.length > MAX_MARKS) {
        return `A maximum of ${MAX_MARKS} blocks with cache_control may be provided. Found ${marks.length}.`;
      }
      return (
        marks.some(({ ttl }, at) => at > 0 && ttl === "1h" && marks[at - 1]?.ttl !== "1h") &&
        "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block."
      );
    }),
    claudeRule("calls and results", "@anthropic-ai/sdk, ToolResultBlockParam", ({ body }) => {
      const fault = unpaired(body.messages);
      if (!fault) return false;
      return "strayAt" in fault
        ? `messages.${fault.strayAt}: unexpected \`tool_use_id\` found in \`tool_result\` blocks`
        : `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${fault.unanswered.join(", ")}`;
    }),
    claudeRule("images", "@anthropic-ai/sdk, ImageBlockParam", ({ request }) => refuseImages(request.images)?.message),
  ],
  openCache(now) {
    const kept = keptPrefixes(now);
    return ({ body, model }) => {
      const marks = marksOf(body);
      const prefixes = prefixesOf(model.name, unmarkedParts(body));
      const marked = prefixes.filter(({ tokens }, at) => marks[at]?.length && tokens >= MINIMUM_TOKENS);
      const end = marked.at(-1)?.tokens ?? 0;
      const read = kept.longest(prefixes.filter(({ tokens }) => tokens <= end));
      const isHourly = marks.flat().at(-1)?.ttl === "1h";
      kept.keep([read, ...marked], (isHourly ? 60 : 5) * MINUTE);
      const cacheReadTokens = read?.tokens ?? 0;
      const cacheWriteTokens = end - cacheReadTokens;
      return { cacheReadTokens, cacheWriteTokens, hourCacheWriteTokens: isHourly ? cacheWriteTokens : 0 };
    };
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
      source: "https://github.com/LibreChat-AI/agents/issues/37",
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
  openCache(now) {
    const cached = automaticCache({ now, lifetimeMs: 3 * MINUTE, minimumTokens: 4_096 });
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
