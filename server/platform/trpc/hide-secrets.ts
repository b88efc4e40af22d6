import { TRPCError } from "@trpc/server";
import { hide, reveal } from "../log/redact";
import { runStream } from "../log/streams";
import { explainError } from "./explain-error";

/** These procedures answer a person's own agent, and hide secrets with the marks that agents see. */
const FOR_AGENTS = new Set(["attended.take", "attended.read", "attended.useTool"]);

type Result = { ok: true; data: unknown } | { ok: false; error: TRPCError };

async function* hideEach(updates: AsyncIterable<unknown>, stream: string): AsyncGenerator<unknown> {
  for await (const update of updates) yield await hide(update, stream);
}

/**
 * Stands around every call about a run. Marks that a person sends back, as in an edited plan, mean what they stood
 * for, and the answer or the error has marks for all that is secret by now.
 */
export async function hideSecrets<R extends Result>(call: {
  path: string;
  type: string;
  getRawInput(): Promise<unknown>;
  next(options: { getRawInput(): Promise<unknown> }): Promise<R>;
}): Promise<R> {
  const { path, type, getRawInput, next } = call;
  const input = await getRawInput();
  const runId = (input as { runId?: unknown } | null | undefined)?.runId;
  if (typeof runId !== "string") return next({ getRawInput });
  const stream = runStream(runId);
  const isForAgent = FOR_AGENTS.has(path);
  const meant = isForAgent ? input : await reveal(input, stream);
  const result = await next({ getRawInput: async () => meant });
  if (!result.ok) {
    const { code, message } = explainError(result.error);
    // A query's error may repeat the input, and must not tell a viewer whether that is how a secret starts.
    const shown =
      code === "INTERNAL_SERVER_ERROR" ? message : await hide(message, stream, { pieces: type === "mutation" });
    return shown === message ? result : { ...result, error: new TRPCError({ code, message: shown }) };
  }
  // Base64 can have the shape of a key by chance.
  if (isForAgent || path === "views.screenshot") return result;
  const { data } = result;
  const isStream = typeof data === "object" && data !== null && Symbol.asyncIterator in data;
  return { ...result, data: isStream ? hideEach(data as AsyncIterable<unknown>, stream) : await hide(data, stream) };
}
