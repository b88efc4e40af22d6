import { APICallError, type LanguageModelV3Prompt } from "@ai-sdk/provider";
import { type DescribedTool, textOf } from "@/server/core/agents/turn";
import { NO_USAGE, type TokenUsage } from "@/server/core/models/usage";
import { type CallFailure, classifyFailure, type Fault, quotaNotice } from "./classify-failure";
import type { Model } from "./open-model";
import { eventsOf, type Reply, readReply } from "./read-reply";
import { shapeRequest } from "./shape-request";

const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|CERT|SSL|bad port/;

export interface ModelCall {
  model: Model;
  prompt: LanguageModelV3Prompt;
  tools: DescribedTool[];
  maxOutputTokens: number;
  headers: Record<string, string>;
  signal: AbortSignal;
  onText(delta: string): void;
  /** Asks for one JSON answer and not a stream, as some outside agents do. */
  whole?: boolean;
}

/** A stream's own error is a plain object, and a connection's is the last in a chain of causes. */
function faultOf(error: unknown): Fault & { wasServed: boolean } {
  if (APICallError.isInstance(error) && error.statusCode && error.statusCode >= 300) {
    const { statusCode: status, responseHeaders: headers, responseBody: body } = error;
    return { status, headers, body, message: error.data ? error.message : body || error.message, wasServed: false };
  }
  type Link = { message?: string; code?: string; cause?: Link; error?: Link; response?: Link } | undefined;
  // A set, as an error can be among its own causes.
  const chain = new Set([error as Link]);
  for (const link of chain) chain.add(link?.cause ?? link?.error ?? link?.response ?? link);
  const root = [...chain].at(-1);
  const message = root?.message || root?.code || String(error);
  return { message, body: root?.code, wasServed: !NEVER_CONNECTED.test(`${root?.code} ${message}`) };
}

/** Exactly one request: nothing here retries, so that the caller meters every call. It never rejects. */
export async function callModel(call: ModelCall): Promise<Reply | { failure: CallFailure; usage: TokenUsage | null }> {
  const { access, provider, client } = call.model;
  try {
    const prompt = (await access.secrets?.hide(call.prompt)) ?? call.prompt;
    const { options: shaped, prefix } = shapeRequest(call.model, { ...call, prompt });
    const includeRawChunks = provider === "openai-compatible" || provider === "ollama";
    const options = { ...shaped, headers: call.headers, abortSignal: call.signal, includeRawChunks };
    const events = call.whole ? eventsOf(await client.doGenerate(options)) : (await client.doStream(options)).stream;
    const reply = await readReply(events, call.onText);
    const notice = reply.parts.some(({ type }) => type === "call") ? null : quotaNotice(textOf(reply), access);
    if (notice) return { failure: notice, usage: reply.usage ?? NO_USAGE };
    return { ...reply, prefix, parts: (await access.secrets?.restore(reply.parts)) ?? reply.parts };
  } catch (error) {
    const fault = faultOf(error);
    return { failure: classifyFailure(fault, access), usage: fault.wasServed ? null : NO_USAGE };
  }
}
