import { z } from "zod";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import type { Actor } from "@/server/core/team/actor";
import { clearPassingAlerts } from "@/server/core/work/budget-alerts";
import { findBudget } from "./budgets";
import { event, type RunEvent } from "./events";
import { refuse, refuseWhileMerging } from "./refuse";
import type { Run } from "./state";

type By<Fields = unknown> = Fields & { by: Actor };

export function pauseRun(run: Run, { by }: By): RunEvent[] {
  return run.paused ? [] : [event("run.paused", { by })];
}

/** Also tries again, at once, whatever had stopped the run or keeps failing. */
export function resumeRun(run: Run, { by }: By): RunEvent[] {
  const failing = Object.keys(run.work).filter((key) => run.inbox[`stuck:${key}`]);
  return [
    ...(run.paused || run.halt ? [event("run.resumed", { by })] : []),
    ...failing.map((key) => event("work.retried", { key, by })),
    ...clearPassingAlerts(run),
  ];
}

export function cancelRun(run: Run, { by }: By): RunEvent[] {
  refuseWhileMerging(run);
  return [event("run.cancelled", { by })];
}

export function retryWork(run: Run, { key, by }: By<{ key: string }>): RunEvent[] {
  if (!Object.hasOwn(run.stuck, key) && !run.work[key]?.delay) refuse("That work is no longer stuck.");
  return [event("work.retried", { key, by })];
}

export const limitSchema = z.object({ limit: z.number().positive().max(1e12) });

/** Gives this run a limit of its own, higher or lower than the one that it has. */
export function setBudget(
  run: Run,
  { budget, limit, by, ...edit }: By<{ budget: string; limit: number }> & Edit<{ limit: number }>,
): RunEvent[] {
  if (!run.survey) refuse("The run has not read its limits yet.");
  const current = findBudget(run, budget);
  if (!current)
    refuse(
      `The run has no budget "${budget}". Use run:tokens, run:usd, issue:KEY:tokens or issue:KEY:usd.`,
      "not-found",
    );
  if (limit === current.limit) return [];
  mergeEdit({ ...edit, what: "the budget", schema: limitSchema, current: { limit: current.limit }, change: { limit } });
  return [event(limit < current.configured ? "budget.lowered" : "budget.raised", { budget, limit, by })];
}

export function dismissCacheNotice(run: Run, { model, by }: By<{ model: string }>): RunEvent[] {
  if (!Object.hasOwn(run.inbox, `cache:${model}`)) refuse("That has been dealt with.");
  return [event("cache.dismissed", { model, by })];
}

export function assignNeed(run: Run, data: By<{ key: string; assignee: Actor | null }>): RunEvent[] {
  if (!Object.hasOwn(run.inbox, data.key)) refuse("That has been dealt with.");
  return [event("inbox.assigned", data)];
}
