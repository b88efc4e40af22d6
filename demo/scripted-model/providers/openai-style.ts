import type { ListedModel } from "../catalogue";
import type { ChatBody, ChatCall } from "../chat-protocol";
import type { Incoming, ModelCall, PageRoute } from "../provider-server";
import type { ScriptedError } from "../script";

/** An error with the fields that only some servers send. */
export interface DetailedError extends ScriptedError {
  type?: string;
  param?: string;
  details?: object;
}

export function badRequest(message: string, fields: Partial<DetailedError> = {}): DetailedError {
  return { status: 400, message, ...fields };
}

export function wordsOf({ status, message }: ScriptedError): string {
  return message ?? `Error ${status}`;
}

/** What `refuse` says of the first value that it refuses. */
export function firstRefusal<Value, Refusal>(
  values: readonly Value[] | null | undefined,
  refuse: (value: Value, index: number) => Refusal,
): Refusal | undefined {
  for (const [index, value] of (values ?? []).entries()) {
    const refusal = refuse(value, index);
    if (refusal) return refusal;
  }
}

export function bearerOf({ headers }: Incoming): string | undefined {
  return /^Bearer (.+)$/i.exec(headers.authorization ?? "")?.[1];
}

export function needsKey(apiKey: string, message: string, code?: string): (incoming: Incoming) => ScriptedError | null {
  return (incoming) => (bearerOf(incoming) === apiKey ? null : { status: 401, message, code });
}

export function createdAt({ released }: ListedModel): number {
  return Date.parse(released) / 1000;
}

/** A list as OpenAI's `/models` has it, with each server's own fields. */
export function modelsPage(path: RegExp, models: ListedModel[], fields: (model: ListedModel) => object): PageRoute {
  const entry = (model: ListedModel): object => ({ id: model.name, object: "model", ...fields(model) });
  return { method: "GET", path, answer: () => ({ json: { object: "list", data: models.map(entry) } }) };
}

/** A server renders a message before it caches it, so the order of the message's fields does not matter. */
export function inFieldOrder(message: object): object {
  return Object.fromEntries(Object.entries(message).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A chat's prompt, in the order in which a cache reads it. */
export function promptParts({ tools, messages }: ChatBody): unknown[] {
  return [tools, ...messages.map(inFieldOrder)];
}

/** The prompt and the room that is asked for the reply, where the two are over the window. */
export function overWindow({
  inputTokens: input,
  request,
  model,
}: ModelCall<unknown>): { input: number; output: number; total: number; window: number } | undefined {
  const output = request.maxOutputTokens ?? 0;
  return input + output > model.window ? { input, output, total: input + output, window: model.window } : undefined;
}

export function pastCalls({ messages }: ChatBody): ChatCall[] {
  return messages.flatMap(({ tool_calls: calls }) => calls ?? []);
}

/** Undefined where they are not JSON. */
export function argumentsOf(call: ChatCall): unknown {
  try {
    return JSON.parse(call.function.arguments);
  } catch {
    return undefined;
  }
}

/** Whether a level of effort asks for thinking. */
export function isThinkingLevel(level: unknown): boolean {
  return Boolean(level) && level !== "none";
}
