import type { TokenUsage } from "@/server/core/models/usage";
import type { ModelCall } from "./provider-server";
import type { ScriptedError, ScriptedRequest } from "./script";

export interface Served {
  id: string;
  model: string;
  text: string;
  reasoning: string;
  /** A call's `json` is half written where `ending` is `output limit`. */
  calls: { id: string; tool: string; json: string; namespace?: string }[];
  usage: TokenUsage;
  ending: "done" | "output limit" | "refusal";
  refusal?: string;
  /** A stream's `closing` is this error's event. */
  failure?: ScriptedError;
  /** What this answers. */
  call: ModelCall;
}

export type Chunk = string | Uint8Array;

export interface Protocol {
  name: ScriptedRequest["protocol"];
  read(body: Record<string, unknown>): Pick<ScriptedRequest, "system" | "messages" | "tools" | "maxOutputTokens">;
  whole(served: Served): unknown;
  /** Server-sent events. A cut stream lacks `closing`. */
  stream(served: Served, body: Record<string, unknown>): { opening: Chunk[]; closing: Chunk[] };
  /** Of a stream that is not server-sent events. */
  streamType?: string;
  error(error: ScriptedError): unknown;
}

export type Content = string | { text?: string }[] | null | undefined;

export function textOf(content: Content): string {
  return typeof content === "string" ? content : (content ?? []).flatMap((part) => part.text ?? []).join("\n");
}

/** A call's arguments, unless they are malformed or half written. */
export function objectIn(json: string): object | undefined {
  try {
    const value = JSON.parse(json);
    return value?.constructor === Object ? value : undefined;
  } catch {
    return undefined;
  }
}

export function namedEvent(type: string, fields: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

/** Two deltas, so that a client has to join them. */
export function halves(text: string): string[] {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")].filter(Boolean);
}

export function openAiError({ status, message, code }: ScriptedError): unknown {
  const type = status >= 500 ? "server_error" : "invalid_request_error";
  return { error: { message: message ?? `Error ${status}`, type, param: null, code: code ?? null } };
}
