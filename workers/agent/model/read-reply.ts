import type {
  LanguageModelV3GenerateResult,
  SharedV3ProviderMetadata,
  LanguageModelV3StreamPart as StreamPart,
} from "@ai-sdk/provider";
import type { ReplyTurn } from "@/server/core/agents/turn";
import { asObject } from "@/server/core/ecosystems/read-config";
import type { TokenUsage } from "@/server/core/models/usage";
import { storable } from "@/server/core/text/storable";
import { isFromOllama } from "./ollama-window";
import { mergeUsage, packageUsage, usageIn } from "./reported-usage";

export interface Reply extends Pick<ReplyTurn, "parts" | "prefix" | "refusal" | "rejected"> {
  truncated: boolean;
  /** Null if the server sent no counts. */
  usage: TokenUsage | null;
  fromOllama: boolean;
}

type Part = ReplyTurn["parts"][number];
type Prose = Extract<Part, { text: string }>;
type Finish = Extract<StreamPart, { type: "finish" }>;

/** What a stream has brought so far. It outlives a stream that fails, which is booked by it. */
export class Arrived {
  usage: TokenUsage | null = null;
  /** Of text, reasoning and arguments. */
  characters = 0;
  /** The latest event as the server sent it. */
  lastEvent: unknown;
  fromOllama = false;
  /** Set by a refusal part, which some packages drop, and others forget beside a call. */
  refusal: string | undefined;
  /** Behind OpenRouter, why the model's own provider stopped. */
  nativeStop: string | undefined;
  /** Each call's arguments as they came, by its id. OpenRouter's package gives `{}` for any that are not JSON. */
  readonly written = new Map<unknown, { json: string }>();
  private readonly byIndex = new Map<unknown, { json: string }>();

  note(event: unknown): void {
    this.lastEvent = event;
    this.usage = mergeUsage(this.usage, usageIn(event));
    this.fromOllama ||= isFromOllama(event);
    const { type, delta: text, choices } = asObject(event);
    const choice = asObject([choices].flat()[0]);
    const delta = asObject(choice.delta ?? choice.message);
    const refusal = type === "response.refusal.delta" ? text : delta.refusal;
    if (refusal && typeof refusal === "string") this.refusal = (this.refusal ?? "") + refusal;
    if (typeof choice.native_finish_reason === "string") this.nativeStop = choice.native_finish_reason;
    for (const { id, index, function: piece } of [delta.tool_calls ?? []].flat().map(asObject)) {
      const call = (id ? this.written.get(id) : this.byIndex.get(index)) ?? { json: "" };
      call.json += asObject(piece).arguments ?? "";
      this.byIndex.set(index, call);
      if (id) this.written.set(id, call);
    }
  }
}

/** A stream that ended in order, but with no reply that can be used. */
export class BadStop extends Error {
  constructor(
    readonly kind: "refusal" | "rejected" | "error",
    said: string,
  ) {
    super(said);
  }
}

/** The reasons that the packages do not map to a content filter. */
const REFUSED =
  /refusal|content_filter|guardrail|safety|prohibited|blocklist|recitation|spii|armor|jailbreak|^language$/i;
const REJECTED = /malformed|unexpected_tool_call|too_many_tool_calls/i;
const FAILED = /^(error|abort|missing_thought_signature)$/i;

/** Text that is not JSON stays text. If its meaning is not sure, it goes back to the model as invalid arguments. */
function parseInput(json: string): unknown {
  try {
    return JSON.parse(json.trim() || "{}");
  } catch {
    return storable(json);
  }
}

/** A whole answer, as the stream that would have carried it. */
export function eventsOf(result: LanguageModelV3GenerateResult): StreamPart[] {
  const { content, usage, finishReason, providerMetadata, response } = result;
  const events = content.map((part, index): StreamPart => {
    if (part.type !== "text" && part.type !== "reasoning") return part;
    return { type: `${part.type}-delta`, id: String(index), delta: part.text, providerMetadata: part.providerMetadata };
  });
  return [
    { type: "raw", rawValue: response?.body },
    ...events,
    { type: "finish", usage, finishReason, providerMetadata },
  ];
}

/** A part's id may come with its start, and its signature with its end. */
function addMetadata(part: Part, metadata: SharedV3ProviderMetadata = {}): void {
  for (const [provider, fields] of Object.entries(metadata)) {
    const known = part.providerOptions?.[provider];
    const news = Object.entries(fields).filter(([name, value]) => (value ?? known?.[name]) === value);
    part.providerOptions = { ...part.providerOptions, [provider]: { ...known, ...Object.fromEntries(news) } };
  }
}

/** OpenRouter's are whole only at the end. Its package looks for them on the first call, or else on the reasoning. */
function keepReasoningDetails(parts: Part[], { providerMetadata }: Finish): void {
  const details = providerMetadata?.openrouter?.reasoning_details;
  if (!Array.isArray(details) || details.length === 0) return;
  for (const part of parts) delete part.providerOptions?.openrouter?.reasoning_details;
  const holder = parts.find(({ type }) => type === "call") ?? parts.find(({ type }) => type === "reasoning");
  const part: Part = holder ?? { type: "reasoning", text: "" };
  if (!holder) parts.unshift(part);
  addMetadata(part, { openrouter: { reasoning_details: details } });
}

/** What the provider says of a stop, as Anthropic and Gemini do. */
function stopDetails({ providerMetadata = {} }: Finish): string[] {
  return Object.values(providerMetadata).flatMap(({ stopDetails, finishMessage, promptFeedback }) => {
    const { category, explanation } = asObject(stopDetails);
    const said = [category, explanation, finishMessage, asObject(promptFeedback).blockReasonMessage];
    return said.filter((each) => typeof each === "string");
  });
}

/** Throws unless the reply is one to keep. */
function checkStop(finish: Finish | undefined, arrived: Arrived, parts: Part[]): asserts finish {
  const { unified = "other", raw } = finish?.finishReason ?? {};
  const reasons = [...new Set([raw, arrived.nativeStop].flatMap((reason) => reason ?? []))];
  const said = (...more: string[]): string =>
    [reasons.join(", "), ...(finish ? stopDetails(finish) : []), ...more].filter(Boolean).join(": ");
  if (arrived.refusal) throw new BadStop("refusal", arrived.refusal);
  if (unified === "content-filter" || reasons.some((reason) => REFUSED.test(reason))) {
    const text = parts.findLast((part): part is Prose => part.type === "text")?.text ?? "";
    throw new BadStop("refusal", said(text.slice(-300)) || "no reason was given");
  }
  if (reasons.some((reason) => REJECTED.test(reason))) throw new BadStop("rejected", said());
  if (raw && (unified === "error" || FAILED.test(raw))) throw new BadStop("error", `it stopped with ${said()}`);
  // OpenRouter's package takes any stream that had a call for a finished one.
  const isGuessed = !raw && !arrived.usage && finish?.providerMetadata?.openrouter;
  if (unified === "error" || (unified === "other" && !raw) || isGuessed) {
    throw new Error("the reply stopped before its end");
  }
}

/** Rejects if the stream fails, or stops before its end or without a reply. */
export async function readReply(
  stream: ReadableStream<StreamPart> | StreamPart[],
  { onText, arrived }: { onText(delta: string): void; arrived: Arrived },
): Promise<Reply> {
  const parts: Part[] = [];
  const open = new Map<string, Prose>();
  let finish: Finish | undefined;
  for await (const event of stream) {
    if ("delta" in event) arrived.characters += event.delta.length;
    switch (event.type) {
      case "text-start":
      case "reasoning-start":
      case "text-delta":
      case "reasoning-delta":
      case "text-end":
      case "reasoning-end": {
        const type = event.type.startsWith("text") ? "text" : "reasoning";
        const key = `${type}:${event.id}`;
        const known = event.type.endsWith("start") ? undefined : open.get(key);
        const part: Prose = known ?? { type, text: "" };
        if (!known) parts.push(part);
        open.set(key, part);
        if ("delta" in event) part.text += event.delta;
        addMetadata(part, event.providerMetadata);
        if (event.type === "text-delta") onText(event.delta);
        break;
      }
      case "tool-call": {
        const json = (event.input === "{}" && arrived.written.get(event.toolCallId)?.json) || event.input;
        const part: Part = { type: "call", id: event.toolCallId, tool: event.toolName, input: parseInput(json) };
        addMetadata(part, event.providerMetadata);
        parts.push(part);
        break;
      }
      case "raw":
        arrived.note(event.rawValue);
        break;
      case "finish":
        finish = event;
        arrived.usage = mergeUsage(arrived.usage, packageUsage(event.usage));
        break;
      case "error":
        throw event.error;
    }
  }
  checkStop(finish, arrived, parts);
  keepReasoningDetails(parts, finish);
  for (const part of parts) if (part.type === "text") part.text = storable(part.text);
  const { unified, raw } = finish.finishReason;
  const truncated = unified === "length" || raw === "model_context_window_exceeded";
  return { parts, truncated, usage: arrived.usage, fromOllama: arrived.fromOllama };
}
