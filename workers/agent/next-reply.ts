import type { ReplyTurn, Turn } from "@/server/core/agents/turn";
import type { AgentOutcome } from "./agent-host";
import { compact } from "./compact";
import { contextSize } from "./context-size";
import { exchangesOf } from "./conversation";
import { type ModelCaller, meteredCall, type Stop } from "./metered-call";
import { buildPrompt, portableId } from "./model/build-prompt";
import type { Reply } from "./model/read-reply";
import type { ToolSpec } from "./tools/tool";

const HEADROOM_TOKENS = 16_000;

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
  return { kind: "reply", parts, contextTokens, model, ...(reply.truncated && { truncated: true }) };
}

/** Adds one reply to the journal, compacting first if need be, or says why the work must stop. */
export async function nextReply(caller: ModelCaller, tools: ToolSpec[]): Promise<AgentOutcome<never> | null> {
  const { session, journal, model } = caller;
  const size = (): number => contextSize(journal.turns, session.promptId, tools);
  const ask = (): Promise<Stop | null> => {
    const inputTokens = size();
    return meteredCall(caller, {
      prompt: buildPrompt(journal.turns, session.promptId, model),
      tools,
      inputTokens,
      maxOutputTokens: Math.min(model.maxOutputTokens, Math.max(model.window - inputTokens, 1_024)),
      onText: (delta) => session.host.onText(delta),
      toTurn: (reply) => replyTurn(reply, model.access.id, journal.turns),
    });
  };

  const isFull = size() > model.window - Math.min(HEADROOM_TOKENS, model.window / 4);
  const compacted = isFull ? await compact(caller, model.window) : null;
  let stop = compacted === null || compacted === "nothing-to-drop" ? await ask() : compacted;
  if (stop?.kind === "overflow") {
    // The real window is smaller than this request, whatever the table says.
    const again = await compact(caller, Math.min(model.window, size()) * 0.75);
    if (again !== "nothing-to-drop") stop = again ?? (await ask());
  }
  if (stop?.kind !== "overflow") return stop;
  return {
    kind: "refused",
    reason: `${stop.reason} Choose a model with a larger context, or start its server with one.`,
  };
}
