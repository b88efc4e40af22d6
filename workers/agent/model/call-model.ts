import type { LanguageModelV3CallOptions, LanguageModelV3Prompt } from "@ai-sdk/provider";
import { type Offered, readCalls } from "@/server/core/agents/near-valid/read-calls";
import { type DescribedTool, textOf } from "@/server/core/agents/turn";
import { isMillwrightError, type MillwrightError } from "@/server/core/errors";
import { NO_USAGE, type TokenUsage } from "@/server/core/models/usage";
import { CHARACTERS_PER_TOKEN } from "../context-size";
import { type CallFailure, classifyFailure, quotaNotice } from "./classify-failure";
import { explainUnknownName } from "./known-facts";
import { type Asked, type Lesson, learnFromFault } from "./learn-from-fault";
import { factsInUse, type Model } from "./open-model";
import { causesOf, type Fault, readFault } from "./read-fault";
import { Arrived, eventsOf, type Reply, readReply } from "./read-reply";
import { shapeRequest } from "./shape-request";

const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|CERT|SSL|bad port/;

export interface ModelCall extends Asked, Offered {
  model: Model;
  prompt: LanguageModelV3Prompt;
  tools: DescribedTool[];
  headers: Record<string, string>;
  signal: AbortSignal;
  onText(delta: string): void;
  /** Asks for one JSON answer and not a stream, as some outside agents do. */
  whole?: boolean;
}

export interface FailedCall {
  failure: CallFailure;
  /** Null for a call that the factory cut off. */
  usage: TokenUsage | null;
  lesson?: Lesson;
}

function withOutputField(options: LanguageModelV3CallOptions, call: ModelCall): LanguageModelV3CallOptions {
  if (!call.model.facts.refusesMaxTokens || call.isRelayed) return options;
  const { maxOutputTokens, providerOptions, ...rest } = options;
  const compatible = { ...providerOptions?.compatible, max_completion_tokens: maxOutputTokens };
  return { ...rest, providerOptions: { ...providerOptions, compatible } };
}

/** OpenRouter does not say how long its cache writes are kept, but the request's marks do. */
function withHourWrites(usage: TokenUsage | null, { prompt }: LanguageModelV3CallOptions): TokenUsage | null {
  const mark = prompt[0]?.providerOptions?.openrouter?.cacheControl as { ttl?: string } | undefined;
  return usage?.cacheWriteTokens && mark?.ttl === "1h"
    ? { ...usage, hourCacheWriteTokens: usage.cacheWriteTokens }
    : usage;
}

/** A provider's fault is not charged as if it had answered. */
function usageOfFault(fault: Fault, { usage, characters }: Arrived, call: ModelCall): TokenUsage | null {
  if (call.signal.aborted && !fault.status)
    return NEVER_CONNECTED.test(`${fault.body} ${fault.message}`) ? NO_USAGE : null;
  if (usage) return fault.stop ? usage : { ...usage, estimated: true };
  if (fault.status || characters === 0) return NO_USAGE;
  const outputTokens = Math.min(Math.ceil(characters / CHARACTERS_PER_TOKEN), call.maxOutputTokens);
  return { ...NO_USAGE, inputTokens: call.inputTokens, outputTokens, estimated: true };
}

/** Its message is whole, and no request has been sent. */
function failedSignIn({ code, message: reason }: MillwrightError): FailedCall {
  const failure: CallFailure =
    code === "unavailable" ? { kind: "unavailable", reason, retryAt: Date.now() } : { kind: "refused", reason };
  return { failure, usage: NO_USAGE };
}

/** Exactly one request: nothing here retries, so that the caller meters every call. It never rejects. */
export async function callModel(call: ModelCall): Promise<Reply | FailedCall> {
  const { model, onText } = call;
  const { access, client } = model;
  const arrived = new Arrived();
  let options: LanguageModelV3CallOptions = { prompt: [] };
  let facts = model.facts;
  let headers: Fault["headers"];
  try {
    const prompt = (await access.secrets?.hide(call.prompt)) ?? call.prompt;
    facts = factsInUse(model);
    const { options: shaped, prefix } = shapeRequest(model, { ...call, prompt });
    options = {
      ...withOutputField(shaped, call),
      headers: call.headers,
      abortSignal: call.signal,
      includeRawChunks: true,
    };
    const answer = await (call.whole ? client.doGenerate(options) : client.doStream(options));
    headers = answer.response?.headers;
    const reply = await readReply("stream" in answer ? answer.stream : eventsOf(answer), { onText, arrived });
    const usage = withHourWrites(reply.usage, options);
    const notice = reply.parts.some(({ type }) => type === "call") ? null : quotaNotice(textOf(reply), access);
    if (notice) return { failure: notice, usage: usage ?? NO_USAGE };
    // Before the secrets are put back, as that goes by the tool, and a secret's quotes would break JSON in a string.
    const parts = readCalls(reply, call);
    return { ...reply, usage, prefix, parts: (await access.secrets?.restore(parts)) ?? parts };
  } catch (error) {
    const own = causesOf(error).find(isMillwrightError);
    if (own && !headers && !call.signal.aborted) return failedSignIn(own);
    const found = readFault(error, arrived.lastEvent);
    const fault = found.status ? found : { ...found, headers: found.headers ?? headers };
    const failure = classifyFailure(fault, access, call.inputTokens);
    const names = failure.unknownModel && (await explainUnknownName(access));
    if (names) failure.reason = `${failure.unknownModel} ${names}`;
    const lesson = learnFromFault({ fault, failure }, model, { ...call, facts });
    return { failure, usage: withHourWrites(usageOfFault(fault, arrived, call), options), lesson };
  }
}
