import { findingsOf, issueAt, issuesInOrder } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { AttemptBase, Issue } from "./state";

/** Issues that cannot go on: blocked or dropped, or unmerged and depending on one that is. */
export function outOfPlay(run: Pick<Run, "issues" | "order">): Set<string> {
  const out = new Set<string>();
  for (const { contract, status, block } of issuesInOrder(run)) {
    const stranded = status !== "merged" && contract.dependsOn.some((key) => out.has(key));
    if (block || status === "dropped" || stranded) out.add(contract.key);
  }
  return out;
}

/** Whether a spent budget stops this role's calls for this issue. */
export function isUnfunded(run: Run, issue: string | null, role: string | null): boolean {
  return Object.values(run.meter.alerts).some(
    (alert) =>
      alert.spent && (alert.issue === null || alert.issue === issue) && (!role || !alert.role || alert.role === role),
  );
}

/** Waiting for a person, though not blocked. */
export function isHeld(run: Run, issue: Issue): boolean {
  const { key } = issue.contract;
  return (
    issue.paused ||
    isUnfunded(run, key, null) ||
    Object.values(run.stuck).some((stuck) => stuck.issue === key) ||
    findingsOf(run, issue).some((finding) => finding.raisedOn === key && finding.status === "disputed")
  );
}

/** The issues that this one waits for. It goes on without one that it only overlaps and that cannot go on. */
export function predecessors(run: Run, issue: Issue, out: Set<string>): Issue[] {
  return issue.after.filter((key) => !out.has(key)).map((key) => issueAt(run, key));
}

/** Whether every issue that it waits for has submitted, and what has merged is on the branch. */
export function canStart(run: Run, issue: Issue, out: Set<string>): boolean {
  if (run.workToCarry && !issue.upstream) return false;
  return predecessors(run, issue, out).every(
    ({ candidate, status }) =>
      candidate && (!run.policy.waitForAccepted || status === "accepted" || status === "merged"),
  );
}

/** What the issue would be built on now, or null while some of that has not been submitted. */
export function attemptBaseFor(run: Run, issue: Issue, out: Set<string>): AttemptBase | null {
  if (!run.integration || !canStart(run, issue, out)) return null;
  const needed = new Set(predecessors(run, issue, out));
  for (const earlier of needed) {
    if (!earlier.candidate) return null;
    if (!earlier.candidate.merged) for (const next of predecessors(run, earlier, out)) needed.add(next);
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
