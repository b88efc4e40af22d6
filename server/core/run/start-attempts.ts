import { isBlocking } from "../finding";
import { rankOf } from "../plan/schedule-plan";
import { bailOut, needsStrongerModel } from "./bail-out";
import { describeFinding } from "./describe";
import { event, type RunEvent } from "./events";
import type { Issue } from "./issue-state";
import { findingsOf, issuesInOrder } from "./lookup";
import { footingFor, hasFooting, isHeld, outOfPlay } from "./standing";
import type { Run } from "./state";

export function priorityOf(issue: Issue): number {
  return rankOf(issue.contract.priority, issue.chain);
}

function feedbackFor(run: Run, issue: Issue): string[] {
  const failure = issue.attempts.at(-1)?.failure?.text ?? "";
  const findings = findingsOf(run, issue)
    .filter(
      (finding) => finding.issue === issue.contract.key && finding.status === "open" && isBlocking(finding.severity),
    )
    .map(describeFinding);
  const more = [...new Set([...findings, ...issue.pending])].filter((text) => !failure.includes(text));
  return failure ? [failure, ...more] : more;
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
  const out = outOfPlay(run);
  const live = issuesInOrder(run).filter((issue) => !out.has(issue.contract.key));
  const free =
    run.signed.settings.limits.parallel -
    live.filter((issue) => issue.status === "coding" && !isHeld(run, issue)).length;
  if (free <= 0) return [];
  const ready = live
    .filter((issue) => issue.status === "waiting" && hasFooting(run, issue, out) && !isHeld(run, issue))
    .filter((issue) => !findingsOf(run, issue).some(({ status }) => status === "unverified"))
    .sort((a, b) => priorityOf(b) - priorityOf(a));
  const events: RunEvent[] = [];
  for (const issue of ready) {
    const footing = events.length < free ? footingFor(run, issue, out) : null;
    if (!footing) continue;
    const start = { footing, feedback: feedbackFor(run, issue), stronger: needsStrongerModel(issue) };
    events.push(event("attempt.started", { issue: issue.contract.key, ...start }));
  }
  return events;
}
