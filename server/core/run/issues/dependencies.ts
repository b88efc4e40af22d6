import { openQuestionOf } from "../amendments/questions";
import { findingsOf, isFinished, issueAt, issuesInOrder } from "../lookup";
import type { Run } from "../state";
import type { AttemptBase, Issue } from "./state";

/** Issues that cannot go on: blocked or dropped, or unmerged and depending on one that is. */
export function stoppedIssues(run: Pick<Run, "issues" | "order">): Set<string> {
  const stopped = new Set<string>();
  for (const { contract, status, block } of issuesInOrder(run)) {
    const waitsForStopped = status !== "merged" && contract.dependsOn.some((key) => stopped.has(key));
    if (block || status === "dropped" || waitsForStopped) stopped.add(contract.key);
  }
  return stopped;
}

/** Whether a spent budget stops this role's calls for this issue. */
export function isUnfunded(run: Run, issue: string | null, role: string | null): boolean {
  return Object.values(run.meter.alerts).some(
    (alert) =>
      alert.spent && (alert.issue === null || alert.issue === issue) && (!role || !alert.role || alert.role === role),
  );
}

/** Whether the issue waits for a person without being blocked. */
export function isHeld(run: Run, issue: Issue): boolean {
  const { key } = issue.contract;
  return (
    issue.paused ||
    openQuestionOf(run, key) !== undefined ||
    isUnfunded(run, key, null) ||
    Object.values(run.stuck).some((stuck) => stuck.issue === key) ||
    findingsOf(run, issue).some((finding) => finding.raisedOn === key && finding.status === "disputed")
  );
}

/** The issues that this one waits for. It goes on without one that it only overlaps and that cannot go on. */
export function predecessors(run: Run, issue: Issue, stopped: Set<string>): Issue[] {
  return issue.after.filter((key) => !stopped.has(key)).map((key) => issueAt(run, key));
}

/**
 * Whether every issue that this one waits for has submitted, or for an unplanned one has merged. After a rewrite,
 * the merged work is carried over first.
 */
export function canStart(run: Run, issue: Issue, stopped: Set<string>): boolean {
  if (run.workToCarry && !issue.upstream) return false;
  if (issue.isUnplanned) return predecessors(run, issue, stopped).every(isFinished);
  return predecessors(run, issue, stopped).every(
    ({ candidate, status }) =>
      candidate && (!run.policy.waitForAccepted || status === "accepted" || status === "merged"),
  );
}

/** What the issue would be built on now, or null while some of that has not been submitted. */
export function attemptBaseFor(run: Run, issue: Issue, stopped: Set<string>): AttemptBase | null {
  if (!run.integration || !canStart(run, issue, stopped)) return null;
  const needed = new Set(predecessors(run, issue, stopped));
  for (const earlier of needed) {
    if (!earlier.candidate) return null;
    if (!earlier.candidate.merged) for (const next of predecessors(run, earlier, stopped)) needed.add(next);
  }
  const builtOn = issuesInOrder(run).flatMap((each) =>
    needed.has(each) && each.candidate && !each.candidate.merged
      ? [{ key: each.contract.key, commit: each.candidate.commit }]
      : [],
  );
  return { onto: run.integration.head, ontoTests: run.integration.tests, builtOn };
}

/** Whether the latest attempt's commit is the candidate. */
export function isCandidate(issue: Issue): boolean {
  return issue.candidate !== null && issue.candidate.commit === issue.attempts.at(-1)?.submission?.commit;
}
