import { CHARACTERS_PER_TOKEN } from "../count-tokens";
import { halves, objectIn, type Protocol, type Served, textOf } from "../protocol";
import type { ScriptedError, ScriptedMessage } from "../script";
import { sign } from "../signatures";
import { declarationsOf, type GeminiBody, type GeminiContent } from "./gemini-schema";

const STATUSES: Record<number, string> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  500: "INTERNAL",
  504: "DEADLINE_EXCEEDED",
};
const ID_LENGTH = 16;

export function thoughtSignature(id: string): string {
  return sign("gemini", id) + id;
}

export function isThoughtSignature(signature: string): boolean {
  return signature === thoughtSignature(signature.slice(-ID_LENGTH));
}

function readContent({ role, parts }: GeminiContent): ScriptedMessage[] {
  if (role === "model") return [{ role: "assistant", text: textOf(parts.filter(({ thought }) => !thought)) }];
  return parts.flatMap(({ text, functionResponse }): ScriptedMessage[] => {
    if (!functionResponse) return text === undefined ? [] : [{ role: "user", text }];
    const { content, output = content } = functionResponse.response;
    return [{ role: "tool", text: typeof output === "string" ? output : JSON.stringify(functionResponse.response) }];
  });
}

/** A call comes whole or not at all. The first one carries the signature, or else the last part does. */
function parts({ id, reasoning, text, calls, call }: Served, split: (text: string) => string[]): object[] {
  const showsThoughts = (call.body as GeminiBody).generationConfig?.thinkingConfig?.includeThoughts;
  const signed = reasoning ? { thoughtSignature: thoughtSignature(id) } : {};
  const hasIds = call.request.provider === "google";
  const functionCalls = calls
    .map(({ id, tool, json }) => ({ id: hasIds ? id : undefined, name: tool, args: objectIn(json) }))
    .filter(({ args }) => args)
    .map((functionCall, index) => ({ functionCall, ...(index === 0 && signed) }));
  return [
    ...(reasoning && showsThoughts ? [{ text: reasoning, thought: true }] : []),
    ...split(text).map((part) => ({ text: part })),
    ...(functionCalls.length > 0 ? functionCalls : [{ text: "", ...signed }]),
  ];
}

function finish({ ending, refusal, calls }: Served): object {
  if (ending === "refusal") return { finishReason: "PROHIBITED_CONTENT", finishMessage: refusal };
  if (ending === "output limit") return { finishReason: "MAX_TOKENS" };
  const malformed = calls.find(({ json }) => !objectIn(json));
  if (!malformed) return { finishReason: "STOP" };
  return {
    finishReason: "MALFORMED_FUNCTION_CALL",
    finishMessage: `Malformed function call: ${malformed.tool}${malformed.json}`,
  };
}

function response(served: Served, sent: object[], isLast: boolean): object {
  const { inputTokens, cacheReadTokens, outputTokens } = served.usage;
  const thoughts = Math.min(outputTokens, Math.floor(served.reasoning.length / CHARACTERS_PER_TOKEN));
  const lastCounts = {
    candidatesTokenCount: outputTokens - thoughts,
    thoughtsTokenCount: thoughts || undefined,
    totalTokenCount: inputTokens + outputTokens,
  };
  return {
    candidates: [{ content: { role: "model", parts: sent }, index: 0, ...(isLast && finish(served)) }],
    usageMetadata: {
      promptTokenCount: inputTokens,
      cachedContentTokenCount: cacheReadTokens || undefined,
      totalTokenCount: inputTokens,
      ...(isLast && lastCounts),
    },
    modelVersion: served.model,
    responseId: served.id,
  };
}

function error({ status, message, code }: ScriptedError): object {
  const details = code && [
    { "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: code, domain: "googleapis.com" },
  ];
  const known = STATUSES[status];
  return {
    error: {
      code: known ? status : 503,
      message: message ?? `Error ${status}`,
      status: known ?? "UNAVAILABLE",
      details,
    },
  };
}

export const geminiProtocol: Protocol = {
  name: "gemini",
  read(given) {
    const body = given as GeminiBody;
    return {
      system: textOf(body.systemInstruction?.parts),
      messages: body.contents.flatMap(readContent),
      tools: declarationsOf(body).map(({ name }) => name),
      maxOutputTokens: body.generationConfig?.maxOutputTokens,
    };
  },
  whole: (served) =>
    response(
      served,
      parts(served, (text) => (text ? [text] : [])),
      true,
    ),
  stream(served) {
    const chunks = parts(served, halves).map((part) => response(served, [part], false));
    const last = served.failure ? error(served.failure) : response(served, [{ text: "" }], true);
    if (served.call.incoming.query.get("alt") !== "sse") {
      return {
        opening: ["[", ...chunks.map((chunk) => `${JSON.stringify(chunk)},`)],
        closing: [`${JSON.stringify(last)}]`],
      };
    }
    const event = (chunk: object): string => `data: ${JSON.stringify(chunk)}\r\n\r\n`;
    // An error is bare JSON, and no event. Source: @google/genai, processStreamResponse in src/_api_client.ts.
    return {
      opening: chunks.map(event),
      closing: [served.failure ? `${JSON.stringify(last, null, 2)}\n` : event(last)],
    };
  },
  error,
};
