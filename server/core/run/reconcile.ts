import { estimatedSettlement } from "@/server/core/work/budgets";
import type { Decider } from "@/server/core/work/decider";
import { reconcileWith } from "@/server/core/work/reconcile";
import { applyAutonomy } from "../autonomy/apply-autonomy";
import { checkReadiness } from "../readiness/judge-readiness";
import { budgetsFor, fitBudgets } from "./budgets";
import { event, type RunEvent } from "./events";
import { evolve, replay } from "./evolve";
import { decideFindings } from "./findings/decide-findings";
import { syncInbox } from "./inbox/needs";
import { judgeIssues } from "./issues/judge-issues";
import { blockIssues, outdateHeldOutTests, startAttempts } from "./issues/start-attempts";
import { advancePlan } from "./plan/advance-plan";
import type { Run } from "./state";
import { advanceTrain, startLastReview } from "./train/merge-train";
import { endTrial } from "./trial";
import { forgetStuckWork, syncRunWork } from "./wanted-work";

/** A rule is asked only once every rule before it has nothing more to say. */
const DECISIONS: ((run: Run) => RunEvent[])[] = [
  checkReadiness,
  advancePlan,
  decideFindings,
  judgeIssues,
  blockIssues,
  forgetStuckWork,
  startAttempts,
  outdateHeldOutTests,
  startLastReview,
  advanceTrain,
  applyAutonomy,
];

function decide(run: Run): RunEvent[] {
  // A run that has ended does not wait for its calls to report.
  if (run.ended) return Object.values(run.meter.reservations).map(estimatedSettlement);
  for (const rule of DECISIONS) {
    const events = rule(run);
    if (events.length > 0) return events;
  }
  return [];
}

export const reconcile = reconcileWith({ evolve, decide, syncWork: syncRunWork, afterwards: [endTrial, syncInbox] });

export const runDecider: Decider<Run, RunEvent> = {
  evolve,
  replay,
  reconcile,
  budgets: budgetsFor,
  fitBudgets,
  halt: (reason) => event("run.halted", { reason }),
};
