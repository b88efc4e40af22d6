import { z } from "zod";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import { clearPassingAlerts } from "@/server/core/work/budget-alerts";
import { findBudget } from "./budgets";
import { event, type RunEvent } from "./events";
import { isCandidate } from "./issues/dependencies";
import { issueAt, must } from "./lookup";
import { decideAnswer } from "./plan/acts";
import { refuse, refuseWhileMerging } from "./refuse";
import { whyNotMerge } from "./shipping/may-merge";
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

export function answerQuestion(
  run: Run,
  { answer, overrule = false, by }: By<{ answer: string; overrule?: boolean }>,
): RunEvent[] {
  return [event("run.answered", { ...decideAnswer(run, overrule), answer, overrule, by })];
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
    throw new MillwrightError(
      "not-found",
      `The run has no budget "${budget}". Use run:tokens, run:usd or issue:KEY:tokens.`,
    );
  if (limit === current.limit) return [];
  mergeEdit({ ...edit, what: "the budget", schema: limitSchema, current: { limit: current.limit }, change: { limit } });
  return [event(limit < current.configured ? "budget.lowered" : "budget.raised", { budget, limit, by })];
}

export function assignNeed(run: Run, data: By<{ key: string; assignee: Actor | null }>): RunEvent[] {
  if (!Object.hasOwn(run.inbox, data.key)) refuse("That has been dealt with.");
  return [event("inbox.assigned", data)];
}

/** An approval names the commit that the person looked at. */
export function approveMerge(run: Run, { commit, by }: By<{ commit: string }>): RunEvent[] {
  const reason = whyNotMerge(run);
  if (reason) refuse(`The merge cannot be approved. ${reason}`);
  if (commit !== run.integration?.head)
    refuse("The branch has moved since you looked. Read it again before you approve.");
  if (!run.manualMerge && run.approvals.some((approval) => approval.by.id === by.id))
    refuse("You have already approved this commit.");
  return [event("run.approved", { commit, by })];
}

/** Without an issue, or for one that has merged, the gates run on the integration head. */
export function rerunGates(
  run: Run,
  { issue: key, gates, by }: By<{ issue: string | null; gates: string[] }>,
): RunEvent[] {
  if (!run.signed) refuse("The plan has not been signed.");
  const known = run.signed.settings.gates.map(({ name }) => name);
  const unknown = gates.find((name) => !known.includes(name));
  if (unknown)
    throw new MillwrightError("not-found", `There is no gate "${unknown}". The gates are: ${known.join(", ")}.`);
  const names = gates.length > 0 ? gates : known;
  const issue = key === null ? null : issueAt(run, key);
  if (!issue || issue.status === "merged") {
    if (!must(run.integration, "integration branch").train) refuse("Nothing has merged yet.");
    return [event("gate.rerun", { issue: null, gates: names, by })];
  }
  if (issue.status === "coding" || issue.candidate?.merged || !isCandidate(issue) || issue.block?.limit === "s1") {
    refuse(`${key} has no commit that is waiting on its gates.`);
  }
  const unblocked = issue.block ? [event("issue.unblocked", { issue: issue.contract.key, by })] : [];
  return [...unblocked, event("gate.rerun", { issue: key, gates: names, by })];
}

export function quarantineTest(run: Run, data: By<{ name: string; reason: string }>): RunEvent[] {
  if (!run.signed) refuse("The plan has not been signed.");
  return [event("test.quarantined", data)];
}
