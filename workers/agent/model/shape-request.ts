import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Message as Message,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import type { DescribedTool } from "@/server/core/agents/turn";
import { nearestEffort } from "@/server/core/models/effort";
import { mapText } from "@/server/core/secrets/map-text";
import { DIALECTS } from "./dialects";
import type { Dialect } from "./dialects/dialect";
import { fitTemplates } from "./fit-templates";
import { extendHash, keepReasoning } from "./keep-reasoning";
import { factsInUse, type Model } from "./open-model";

export interface PlainRequest {
  prompt: Message[];
  tools: DescribedTool[];
  /** Thinking included. */
  maxOutputTokens: number;
}

export interface ShapedRequest {
  options: LanguageModelV3CallOptions;
  /** Stands for all that was sent. The reply's reasoning goes back only after the same. */
  prefix?: string;
}

/** Only a reply can stand between a tool's result and the user. */
const BRIDGE: Message = { role: "assistant", content: [{ type: "text", text: "I have the results." }] };

/** The results of one reply go in one message, as Gemini demands. */
function arrange(messages: readonly Message[], { takesTurns, needsReasoningToGoOn }: Dialect): Message[] {
  const arranged: Message[] = [];
  for (const message of messages) {
    const last = arranged.at(-1);
    const joins = last?.role === message.role && (message.role === "tool" || (message.role === "user" && takesTurns));
    if (last?.role === "tool" && message.role === "user" && (takesTurns || needsReasoningToGoOn)) arranged.push(BRIDGE);
    if (joins) arranged[arranged.length - 1] = { ...last, content: [last.content, message.content].flat() } as Message;
    else arranged.push(message);
  }
  return arranged;
}

function withoutTextBesideCalls(message: Message): Message {
  if (message.role !== "assistant" || !message.content.some(({ type }) => type === "tool-call")) return message;
  return { ...message, content: message.content.filter(({ type }) => type !== "text") };
}

function withMark(message: Message, mark: SharedV3ProviderOptions): Message {
  if (message.role === "system") return { ...message, providerOptions: mark };
  // On the last part, since some packages would put a message's mark on each of its results.
  const content = message.content.map((part, index, all) =>
    index === all.length - 1 ? { ...part, providerOptions: mark } : part,
  );
  return { ...message, content } as Message;
}

/** The end of the previous request is marked too: a provider looks back only a few blocks for a cached prefix. */
function markForCache(messages: Message[], { cacheMark, marksOnlyTheStart }: Dialect): Message[] {
  if (!cacheMark) return messages;
  const previousEnd = messages.findLastIndex((message) => message.role === "assistant" && message !== BRIDGE) - 1;
  const marked = marksOnlyTheStart ? [0, 1] : [0, previousEnd, messages.length - 1];
  return messages.map((message, index) => (marked.includes(index) ? withMark(message, cacheMark) : message));
}

export function dialectFor(model: Model, { prompt, maxOutputTokens }: Omit<PlainRequest, "tools">): Dialect {
  const { access, provider, guesses } = model;
  const facts = factsInUse(model);
  const dialect = DIALECTS[provider]({
    facts,
    effort: nearestEffort(access.effort, facts),
    maxOutputTokens,
    cacheKey: guesses.refusesExtras ? undefined : extendHash("", prompt.slice(0, 2)),
    mayWait: access.mayWait ?? false,
  });
  return { ...dialect, refusesReasoning: facts.refusesReasoning };
}

/** The request as its provider's rules want it. */
export function shapeRequest(model: Model, { prompt: given, tools, maxOutputTokens }: PlainRequest): ShapedRequest {
  // Claude refuses a whole request over half of a surrogate pair.
  const prompt = mapText(given, (text) => text.toWellFormed());
  const dialect = dialectFor(model, { prompt, maxOutputTokens });
  const start = JSON.stringify([tools, dialect.needsReasoningToGoOn]);
  const { messages, prefix } = keepReasoning(dialect.usesTemplate ? fitTemplates(prompt) : prompt, dialect, start);
  const arranged = arrange(dialect.callsStandAlone ? messages.map(withoutTextBesideCalls) : messages, dialect);
  // A request without tools has no next one to read what it wrote to the cache.
  const isCached = tools.length > 0 && model.facts.takesCacheMarks !== false;
  const functions = tools.map((tool) => ({ ...tool, type: "function" as const, strict: dialect.strictTools }));
  return {
    prefix,
    options: {
      prompt: isCached ? markForCache(arranged, dialect) : arranged,
      tools: functions.length > 0 ? functions : undefined,
      maxOutputTokens: dialect.maxOutputTokens ?? maxOutputTokens,
      providerOptions: dialect.providerOptions,
    },
  };
}
