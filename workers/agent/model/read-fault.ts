import { APICallError } from "@ai-sdk/provider";
import { asObject } from "@/server/core/ecosystems/read-config";
import { parseModelId } from "@/server/core/models/model-id";
import { BadStop } from "./read-reply";

/** What went wrong with a call. It has no status if the connection failed. */
export interface Fault {
  status?: number;
  /** The provider's error came after its 200, so `status` is what that error stands for. */
  isInStream?: boolean;
  /** The reply ended as a refusal, or as output that the server could not read. */
  stop?: "refusal" | "rejected";
  headers?: Record<string, string>;
  message: string;
  /** The provider's whole answer, which holds its error code, or the code of the connection's error. */
  body?: string;
}

/** How Anthropic and Bedrock name an error in a stream. */
const STATUSES: [RegExp, number][] = [
  [/rate_limit|throttling/i, 429],
  [/invalid_request|validationException/i, 400],
  [/authentication_error/, 401],
  [/permission_error/, 403],
  [/billing_error/, 402],
];

const WEB_PAGE = /^\s*<(!doctype|html|head|body)/i;
/** Servers that check a request with Pydantic quote the part that they refused, which may be the conversation. */
const QUOTED_REQUEST = /['"]input\\?['"]: ?[\s\S]*/;
const ONE_WORD = /^([a-z]+|[\d.]+)$/i;

/** Undefined if the text is no web page. */
export function pageTitle(text: string): string | undefined {
  return WEB_PAGE.test(text) ? (/<title>([^<]*)/i.exec(text)?.[1]?.trim() ?? "a web page") : undefined;
}

/** An error's text without what could say anything: the model's name, a quoted request and the body of a web page. */
export function serversWords(text: string, modelId: string): string {
  const { name } = parseModelId(modelId);
  const words = pageTitle(text) ?? text.slice(0, 4_000).replace(QUOTED_REQUEST, "");
  // A name such as "model" is also one of the server's words.
  return ONE_WORD.test(name) ? words : words.replaceAll(name, "");
}

export function wholeText({ message, body = "" }: Fault, modelId: string): string {
  return `${serversWords(message, modelId)} ${serversWords(body, modelId)}`;
}

/** The message in an error's body, wherever its server puts it. */
function messageIn(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  const { error, message, Message, detail, response, msg, loc } = asObject([value].flat()[0]);
  if (typeof msg === "string") return `${[loc].flat().join(".")}: ${msg}`;
  const inner = [error, message, Message, detail, response].filter(Boolean);
  return inner.map(messageIn).find(Boolean);
}

function messageOfBody(body: string): string {
  try {
    return messageIn(JSON.parse(body)) ?? body;
  } catch {
    return body;
  }
}

/** An error that the provider sent as an event, whether or not its package could read it. */
function faultInStream(event: unknown): Fault | null {
  const fields = asObject(event);
  const exception = Object.entries(fields).find(([name]) => name.endsWith("Exception"))?.[1];
  const isError = fields.type === "error" || fields.object === "error";
  const error = exception ?? fields.error ?? asObject(fields.response).error ?? (isError ? fields : null);
  if (!error) return null;
  const body = JSON.stringify(fields.response ? error : event);
  const code = Number(asObject(error).code);
  const status = code >= 400 && code < 600 ? code : (STATUSES.find(([name]) => name.test(body))?.[1] ?? 500);
  return { status, isInStream: true, message: messageIn(error) ?? body, body };
}

export function causesOf(error: unknown): unknown[] {
  // A set, as an error can be among its own causes.
  const chain = new Set([error]);
  for (const link of chain) chain.add(asObject(link).cause ?? link);
  return [...chain];
}

/** `lastEvent` is the last that the stream brought, if it began. */
export function readFault(error: unknown, lastEvent: unknown): Fault {
  if (error instanceof BadStop) {
    return {
      status: 500,
      isInStream: true,
      message: error.message,
      stop: error.kind === "error" ? undefined : error.kind,
    };
  }
  if (APICallError.isInstance(error) && error.statusCode && error.statusCode >= 300) {
    const { statusCode: status, responseHeaders: headers, responseBody: body } = error;
    return { status, headers, body, message: error.data ? error.message : messageOfBody(body ?? "") || error.message };
  }
  const sent = faultInStream(lastEvent);
  if (sent) return sent;
  // A connection's error is the last in a chain of causes.
  const { message, code = "" } = asObject(causesOf(error).at(-1));
  const headers = APICallError.isInstance(error) ? error.responseHeaders : undefined;
  return { message: String(message || code || error), body: String(code), headers };
}
