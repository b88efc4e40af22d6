import type { CompactionTurn, ReplyTurn, Turn } from "@/server/core/agents/turn";
import { NO_USAGE } from "@/server/core/models/usage";
import type { AgentOutcome } from "./agent-host";
import { exchangesOf } from "./conversation";
import type { Journal } from "./journal";
import { portableId } from "./model/build-prompt";
import { callModel, type FailedCall, type ModelCall } from "./model/call-model";
import type { CallFailure } from "./model/classify-failure";
import type { Lesson } from "./model/learn-from-fault";
import { readOllamaWindow } from "./model/ollama-window";
import type { Model } from "./model/open-model";
import type { Reply } from "./model/read-reply";
import type { Session } from "./session";

/** Responses refuses a smaller limit, and no call fits in one. */
export const MIN_OUTPUT_TOKENS = 16;
/** An error names one limit at a time, and a model that nothing is known of may have several. */
const MAX_LESSONS = 8;

export interface ModelCaller {
  session: Session;
  role: string;
  journal: Journal;
  model: Model;
}

type WorkStop = Extract<AgentOutcome<never>, { kind: "budget-spent" | "no-verdict" }>;
export type Stop = CallFailure | (WorkStop & { mayBeOverImages?: undefined; mayBeOverReasoning?: undefined });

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
    ...(reply.rejected && { rejected: reply.rejected }),
    ...(reply.refusal && { refusal: reply.refusal }),
  };
}

type MeteredCall = Omit<ModelCall, "model" | "headers" | "signal" | "isRelayed"> & {
  toTurn(reply: Reply): ReplyTurn | CompactionTurn | null;
};

/** A refusal, or output that the server rejected, is recorded as an empty reply, so that it counts after a restart. */
function missedReply({ failure: { miss, reason }, usage }: FailedCall): Reply | null {
  if (!miss) return null;
  // What was written is discarded, and takes no room in the conversation.
  return {
    parts: [],
    truncated: false,
    fromOllama: false,
    usage: usage && { ...usage, outputTokens: 0 },
    [miss]: reason,
  };
}

/** Reserves, calls and settles. */
async function callOnce(
  { session, role, journal, model }: ModelCaller,
  call: MeteredCall,
): Promise<Stop | FailedCall | null> {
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
  const isRelayed = session.harness !== undefined;
  const result = await callModel({ ...call, model, maxOutputTokens, signal, headers, isRelayed });
  if ("failure" in result) {
    const missed = missedReply(result);
    await journal.settle(reservation, result.usage, missed && call.toTurn(missed));
    signal.throwIfAborted();
    if (!missed) return result;
    return missed.refusal ? { kind: "no-verdict", reason: missed.refusal } : null;
  }
  // Its server has been started with a larger window since that was learned.
  if ((result.usage?.inputTokens ?? 0) > (model.facts.window ?? Infinity)) model.facts.window = undefined;
  const window = result.fromOllama || model.provider === "ollama" ? await readOllamaWindow(model.access) : null;
  if (window) model.facts.window = window;
  // Ollama counts a prompt that it has cut as exactly its window.
  if (window && (call.inputTokens > window || (result.usage?.inputTokens ?? 0) >= window)) {
    await journal.settle(reservation, result.usage, null);
    const reason = `Ollama runs ${model.access.id} with a window of ${window} tokens, and drops the start of a longer prompt. OLLAMA_CONTEXT_LENGTH sets that window. Choose a model with a larger context, or start its server with one.`;
    return { kind: "overflow", reason };
  }
  // A reply that the budget cut short is not the model's miss, and half of its calls must not be carried out.
  const ranOut = result.truncated && maxOutputTokens < call.maxOutputTokens;
  await journal.settle(reservation, result.usage, ranOut ? null : call.toTurn(result));
  return ranOut ? { kind: "budget-spent" } : null;
}

/** Calls again at once within each limit that an error shows. Null means that the reply's turn is in the journal. */
export async function meteredCall(caller: ModelCaller, call: MeteredCall): Promise<Stop | null> {
  let { maxOutputTokens } = call;
  const lessons: Lesson[] = [];
  for (;;) {
    const result = await callOnce(caller, { ...call, maxOutputTokens });
    if (!result || !("failure" in result)) return result;
    if (result.lesson) lessons.push(result.lesson);
    if (!result.lesson || lessons.length > MAX_LESSONS) {
      if (result.failure.kind === "refused") for (const { forget } of lessons.toReversed()) forget?.();
      return result.failure;
    }
    maxOutputTokens = result.lesson.maxOutputTokens;
  }
}
