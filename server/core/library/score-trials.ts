import { isUnsettled } from "@/server/core/run/findings/decide-findings";
import { alertTitle, spentAlert } from "@/server/core/work/budget-alerts";
import { costOf } from "@/server/core/work/meter-state";
import { issuesInOrder } from "../run/lookup";
import type { Run } from "../run/state";

export interface Score {
  /** Plans of which every issue merged, with no S1 or S2 left. */
  passed: number;
  plans: number;
  running: number;
  merged: number;
  issues: number;
  attempts: number;
  tokens: number;
  /** Null where a price is unknown. */
  costUsd: number | null;
  ms: number;
}

/** Why a trial did not pass, or null. */
export function shortfall(run: Run): string | null {
  const issues = issuesInOrder(run);
  const finding = Object.values(run.findings).find((each) => ["S1", "S2"].includes(each.severity) && isUnsettled(each));
  const spent = spentAlert(run.meter);
  if (run.ended?.how === "cancelled") return "It was cancelled.";
  const stopped = run.halt ?? Object.values(run.stuck)[0]?.reason ?? issues.find(({ block }) => block)?.block?.reason;
  if (stopped) return stopped;
  if (finding) return `${finding.severity}: ${finding.summary}`;
  const reviewed = !run.lastReview || run.lastReview.done;
  if (reviewed && issues.every(({ status }) => status === "merged")) return null;
  return spent ? `${alertTitle(spent)}.` : "Not every issue merged.";
}

export function scoreTrials(runs: readonly Run[], now: number): Score {
  const sum = (part: (run: Run) => number | boolean): number =>
    runs.reduce((total, run) => total + Number(part(run)), 0);
  return {
    plans: runs.length,
    passed: sum((run) => run.ended !== null && shortfall(run) === null),
    running: sum((run) => run.ended === null),
    issues: sum((run) => run.order.length),
    merged: sum((run) => issuesInOrder(run).filter(({ status }) => status === "merged").length),
    attempts: sum((run) => issuesInOrder(run).flatMap(({ attempts }) => attempts).length),
    tokens: sum((run) => run.meter.total.tokens),
    costUsd: runs.some((run) => costOf(run.meter.total) === null) ? null : sum((run) => run.meter.total.usd),
    ms: sum((run) => (run.ended?.at ?? now) - run.filedAt),
  };
}
