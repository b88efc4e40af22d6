import type { CompactionTurn, ReplyTurn, Turn } from "@/server/core/agents/turn";
import { NO_USAGE } from "@/server/core/models/usage";
import { exchangesOf } from "./conversation";
import type { Journal } from "./journal";
import { portableId } from "./model/build-prompt";
import { callModel, type ModelCall } from "./model/call-model";
import type { CallFailure } from "./model/classify-failure";
import { readOllamaWindow } from "./model/ollama-window";
import type { Model } from "./model/open-model";
import type { Reply } from "./model/read-reply";
import type { Session } from "./session";

/** Responses refuses a smaller limit, and no call fits in one. */
export const MIN_OUTPUT_TOKENS = 16;

export interface ModelCaller {
  session: Session;
  role: string;
  journal: Journal;
  model: Model;
}

export type Stop = CallFailure | { kind: "budget-spent"; mayBeOverImages?: undefined };

/** What lets a gateway attribute cost. */
function attributionHeaders(role: string, { issue, attempt }: Session): Record<string, string> {
  return {
    "X-Millwright-Role": role,
    ...(issue !== undefined && { "X-Millwright-Issue": encodeURIComponent(issue) }),
    ...(attempt !== undefined && { "X-Millwright-Attempt": String(attempt) }),
  };
}

export function replyTurn(reply: Reply, model: string, turns: readonly Turn[]): ReplyTurn {
  // Some local servers give every call the same id, which other providers refuse.
  const used = new Set(exchangesOf(turns).flatMap(({ calls }) => calls.map(({ call }) => call.id)));
  const parts = reply.parts.map((part, index) => {
    if (part.type !== "call") return part;
    const id = part.id && !used.has(part.id) ? part.id : portableId(`${turns.length}:${index}`);
    used.add(id);
    return { ...part, id };
  });
  const contextTokens = reply.usage ? reply.usage.inputTokens + reply.usage.outputTokens : 0;
  return {
    kind: "reply",
    parts,
    contextTokens,
    model,
    prefix: reply.prefix,
    ...(reply.truncated && { truncated: true }),
  };
}

/** Reserves, calls and settles. Null means that the call succeeded, and its turn is in the journal. */
export async function meteredCall(
  { session, role, journal, model }: ModelCaller,
  call: Pick<ModelCall, "prompt" | "tools" | "maxOutputTokens" | "onText" | "whole"> & {
    inputTokens: number;
    toTurn(reply: Reply): ReplyTurn | CompactionTurn | null;
  },
): Promise<Stop | null> {
  const { host, signal } = session;
  signal.throwIfAborted();
  const reservation = await host.reserve({ inputTokens: call.inputTokens, maxOutputTokens: call.maxOutputTokens });
  if (!reservation) return { kind: "budget-spent" };
  const maxOutputTokens = Math.min(reservation.maxOutputTokens, call.maxOutputTokens);
  if (signal.aborted || maxOutputTokens < MIN_OUTPUT_TOKENS) {
    await journal.settle(reservation, NO_USAGE, null);
    signal.throwIfAborted();
    return { kind: "budget-spent" };
  }
  const headers = attributionHeaders(role, session);
  const result = await callModel({ ...call, model, maxOutputTokens, signal, headers });
  if ("failure" in result) {
    await journal.settle(reservation, result.usage, null);
    signal.throwIfAborted();
    return result.failure;
  }
  const window = result.fromOllama ? await readOllamaWindow(model.access) : null;
  if (window) model.facts.window = window;
  if (window && call.inputTokens > window) {
    await journal.settle(reservation, result.usage, null);
    const reason = `Ollama runs ${model.access.id} with a window of ${window} tokens, and drops the start of a longer prompt. OLLAMA_CONTEXT_LENGTH sets that window.`;
    return { kind: "overflow", reason };
  }
  // A reply that the budget cut short is not the model's miss, and half of its calls must not be carried out.
  const ranOut = result.truncated && maxOutputTokens < call.maxOutputTokens;
  await journal.settle(reservation, result.usage, ranOut ? null : call.toTurn(result));
  return ranOut ? { kind: "budget-spent" } : null;
}
