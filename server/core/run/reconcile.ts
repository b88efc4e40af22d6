import { advanceAside } from "@/server/core/scribe/advance-scribe-job";
import { applyAutonomy } from "../autonomy/apply-autonomy";
import { advanceChat } from "../chat/advance-chat";
import { checkReadiness } from "../readiness/judge-readiness";
import { settleLostCalls } from "./budgets";
import type { RunEvent } from "./events";
import { evolve } from "./evolve";
import { decideFindings } from "./findings/decide-findings";
import { syncInbox } from "./inbox/needs";
import { judgeIssues } from "./issues/judge-issues";
import { blockIssues, startAttempts } from "./issues/start-attempts";
import { advancePlan } from "./plan/advance-plan";
import type { Run } from "./state";
import { advanceTrain, startLastReview } from "./train/merge-train";
import { endTrial } from "./trial";
import { forgetStuckWork, syncWork } from "./wanted-work";

type Rule = (run: Run) => RunEvent[];

/** Far more than the largest plan causes. Rules that undo each other must fail one run, not freeze its worker. */
const MAX_EVENTS = 20_000;

/** A rule is asked only once every rule before it has nothing more to say. */
const DECISIONS: Rule[] = [
  checkReadiness,
  advancePlan,
  decideFindings,
  judgeIssues,
  blockIssues,
  forgetStuckWork,
  startAttempts,
  startLastReview,
  advanceTrain,
  applyAutonomy,
];

/**
 * Everything that follows from a run's state, as events. It runs in the transaction of whatever changed that state,
 * so a stored run is always at rest and a crash leaves nothing to recover. `finished` is the work that just reported.
 */
export function reconcile(start: Run, at: number, finished: string | null = null): { run: Run; events: RunEvent[] } {
  let run = start;
  const events: RunEvent[] = [];
  const apply = (rule: Rule): boolean => {
    const next = rule(run);
    if (next.length === 0) return false;
    if (events.push(...next) > MAX_EVENTS) throw new Error(`The run does not come to rest, at ${next[0]?.type}.`);
    run = evolve(
      run,
      next.map((each) => ({ ...each, at })),
    );
    return true;
  };
  apply(settleLostCalls);
  if (run.aside || run.chat) {
    const advance: Rule = run.chat ? (state) => advanceChat(state, finished) : advanceAside;
    while (apply(advance) || apply(settleLostCalls));
    return { run, events };
  }
  while (!run.ended && DECISIONS.some(apply));
  apply((state) => syncWork(state, finished));
  apply(settleLostCalls);
  apply(endTrial);
  apply(syncInbox);
  return { run, events };
}
