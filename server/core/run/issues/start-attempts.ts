import { countForTester } from "../amendments/lookup";
import { event, type RunEvent } from "../events";
import { blockingFindings } from "../findings/decide-findings";
import { findingsAtStart } from "../findings/follow-code";
import { findingsOf, issuesInOrder } from "../lookup";
import { rankOf } from "../plan/schedule-plan";
import type { Run } from "../state";
import { bailOut, needsStrongerModel } from "./bail-out";
import { attemptBaseFor, canStart, isHeld, stoppedIssues } from "./dependencies";
import { describeFinding } from "./describe-failures";
import type { Issue } from "./state";

export function priorityOf(issue: Issue): number {
  return rankOf(issue.contract.priority, issue.chain);
}

function feedbackFor(run: Run, issue: Issue): string[] {
  const failure = issue.attempts.at(-1)?.failure?.text ?? "";
  const findings = blockingFindings(run, issue).map(describeFinding);
  const more = [...new Set([...findings, ...issue.pending])].filter((text) => !failure.includes(text));
  return failure ? [failure, ...more] : more;
}

/** Held-out tests that were written before an amendment would hold the coder to what it has changed. */
export function outdateHeldOutTests(run: Run): RunEvent[] {
  return issuesInOrder(run).flatMap(({ contract: { key }, status, heldOut }) =>
    status === "coding" && heldOut && heldOut.heard < countForTester(run, key)
      ? event("issue.tests-outdated", { issue: key })
      : [],
  );
}

/** Blocks the waiting issues that have hit a limit. */
export function blockIssues(run: Run): RunEvent[] {
  return issuesInOrder(run).flatMap((issue) => {
    const block = issue.status === "waiting" && !issue.block ? bailOut(issue) : null;
    return block ? [event("issue.blocked", { issue: issue.contract.key, block })] : [];
  });
}

/** Starts every issue that can start, longest remaining chain first within priority. There are no waves. */
export function startAttempts(run: Run): RunEvent[] {
  if (!run.signed || run.paused || run.halt) return [];
  const stopped = stoppedIssues(run);
  const live = issuesInOrder(run).filter((issue) => !stopped.has(issue.contract.key));
  const free =
    run.signed.settings.limits.parallel -
    live.filter((issue) => issue.status === "coding" && !isHeld(run, issue)).length;
  if (free <= 0) return [];
  const ready = live
    .filter((issue) => issue.status === "waiting" && canStart(run, issue, stopped) && !isHeld(run, issue))
    .filter((issue) => !findingsOf(run, issue).some(({ status }) => status === "unverified"))
    .sort((a, b) => priorityOf(b) - priorityOf(a));
  const events: RunEvent[] = [];
  for (const issue of ready) {
    const attemptBase = events.length < free ? attemptBaseFor(run, issue, stopped) : null;
    if (!attemptBase) continue;
    const start = { attemptBase, feedback: feedbackFor(run, issue), stronger: needsStrongerModel(issue) };
    const findings = findingsAtStart(run, issue);
    events.push(event("attempt.started", { issue: issue.contract.key, ...start, findings }));
  }
  return events;
}
