import { spentAlert } from "../work/budget-alerts";
import { budgetsOf } from "../work/budgets";
import type { Decider } from "../work/decider";
import type { WorkEvent } from "../work/events";
import { reconcileWith, syncWork } from "../work/reconcile";
import { stallReason } from "../work/retry";
import { CHAT_LIMITS, type Chat, type ChatEvent, type ChatTask } from "./chat";
import { evolve, replay } from "./evolve-chat";

/** How many faults in a row end a step. They are few, because a person is waiting. */
const PATIENCE = 4;

export function spentProblem({ meter }: Chat): string | undefined {
  const spent = spentAlert(meter);
  const limit = spent?.unit === "usd" ? `$${CHAT_LIMITS.usd}` : `${CHAT_LIMITS.tokens.toLocaleString("en-US")} tokens`;
  return spent && `This conversation has reached its limit of ${limit}. Start another with /new.`;
}

function halt(problem: string): ChatEvent {
  return { type: "chat.stopped", data: { problem } };
}

/** A conversation has no inbox, so whatever would need a person ends the step. */
function stopOnProblem(chat: Chat): ChatEvent[] {
  const problem = chat.step && (spentProblem(chat) ?? stallReason(chat, PATIENCE));
  return problem ? [halt(problem)] : [];
}

/** A conversation wants one piece of work while it has a step. */
function syncStep(chat: Chat, finished: string | null): WorkEvent<ChatTask>[] {
  return syncWork(chat, chat.step ? [{ task: { kind: "chat", step: chat.step.number }, priority: 0 }] : [], finished);
}

export const chatDecider: Decider<Chat, ChatEvent> = {
  evolve,
  replay,
  halt,
  reconcile: reconcileWith({ evolve, decide: stopOnProblem, syncWork: syncStep }),
  budgets({ meter }) {
    const limit = { tokens: CHAT_LIMITS.tokens, usd: CHAT_LIMITS.usd, isDefaultUsd: true };
    return budgetsOf(meter, { scope: "chat", name: "The conversation's budget", limit, used: meter.total });
  },
};
