import type { CompactionTurn, ReplyTurn } from "@/server/core/agents/turn";
import { NO_USAGE } from "@/server/core/models/usage";
import type { Journal } from "./journal";
import { callModel, type ModelCall } from "./model/call-model";
import type { CallFailure } from "./model/classify-failure";
import { readOllamaWindow } from "./model/ollama-window";
import { limitsOf, type Model } from "./model/open-model";
import type { Reply } from "./model/read-reply";
import { attributionHeaders, type Session } from "./session";

/** Responses refuses a smaller limit, and no call fits in one. */
export const MIN_OUTPUT_TOKENS = 16;

export interface ModelCaller {
  session: Session;
  role: string;
  journal: Journal;
  model: Model;
}

export type Stop = CallFailure | { kind: "budget-spent" };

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
  const result = await callModel({
    ...call,
    model,
    maxOutputTokens,
    signal,
    headers: attributionHeaders(role, session),
  });
  if ("failure" in result) {
    await journal.settle(reservation, result.usage, null);
    signal.throwIfAborted();
    return result.failure;
  }
  const window = result.fromOllama ? await readOllamaWindow(model.access) : null;
  if (window && window < model.window) {
    const limits = limitsOf({ ...model.access, contextTokens: window });
    model.window = limits.window;
    model.maxOutputTokens = limits.maxOutputTokens;
  }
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
