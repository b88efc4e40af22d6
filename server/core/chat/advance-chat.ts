import { event, type RunEvent } from "../run/events";
import type { Run } from "../run/state";
import { CHAT_LIMITS } from "./chat";
import { chatOf } from "./evolve-chat";

/** Few, as a person is waiting. */
const MAX_FAULTS = 4;

export function spentProblem({ meter }: Run): string | undefined {
  const spent = Object.values(meter.alerts).find((alert) => alert.spent);
  const limit = spent?.unit === "usd" ? `$${CHAT_LIMITS.usd}` : `${CHAT_LIMITS.tokens.toLocaleString("en-US")} tokens`;
  return spent && `This conversation has reached its limit of ${limit}. Start another with /new.`;
}

/** A conversation wants one piece of work while it has a step. What would hold a run up ends the step instead. */
export function advanceChat(run: Run, finished: string | null): RunEvent[] {
  const { step } = chatOf(run);
  const [key, work] = Object.entries(run.work)[0] ?? [];
  if (key && work?.task.kind === "chat" && work.task.step !== step?.number)
    return [event("work.ended", { key, outcome: key === finished ? "done" : "stopped", work })];
  if (!step) return [];
  const failing = work?.delay && work.delay.faults >= MAX_FAULTS ? work.delay.reason : undefined;
  const problem = run.halt ?? spentProblem(run) ?? failing;
  if (problem) return [event("chat.stopped", { problem })];
  const task = { kind: "chat", step: step.number } as const;
  return work ? [] : [event("work.requested", { id: `${run.id}.${step.number}`, task, priority: 0 })];
}
