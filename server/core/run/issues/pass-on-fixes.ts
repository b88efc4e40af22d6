import { event, type RunEvent } from "../events";
import { isBlocking } from "../findings/defect";
import type { Finding } from "../findings/state";
import { findingsOf, issueAt, lastAttempt } from "../lookup";
import type { Run } from "../state";
import { attemptBaseFor, isCandidate, stoppedIssues } from "./dependencies";
import type { Issue } from "./state";

/** The confirmed defects, with no fix yet, in the work that the issue's coder builds on. */
export function defectsUnder(run: Run, issue: Issue): Finding[] {
  const keys = new Set([...issue.contract.dependsOn, ...lastAttempt(issue).attemptBase.builtOn.map(({ key }) => key)]);
  return [...keys].flatMap((key) => {
    const under = issueAt(run, key);
    return findingsOf(run, under).filter(
      ({ issue: owner, severity, status, votes }) =>
        owner === key &&
        isBlocking(severity) &&
        votes.length > 0 &&
        (status === "open" || (status === "sent-back" && !isCandidate(under))),
    );
  });
}

/** Moves a coder at work onto the fix of an issue that it builds on, if there is one. It uses up no attempt. */
export function takeInFixes(run: Run, key: string): RunEvent[] {
  const issue = issueAt(run, key);
  if (issue.status !== "coding") return [];
  const { builtOn } = lastAttempt(issue).attemptBase;
  const fixed = [...new Set([...issue.after, ...builtOn.map((each) => each.key)])].filter((other) => {
    const { candidate, attempts } = issueAt(run, other);
    const had = builtOn.find((each) => each.key === other)?.commit;
    return candidate && attempts.length > 1 && (had ? had !== candidate.commit : !candidate.merged);
  });
  const attemptBase = fixed.length > 0 ? attemptBaseFor(run, issue, stoppedIssues(run)) : null;
  const isIn = (other: string): boolean =>
    issueAt(run, other).candidate?.merged || attemptBase?.builtOn.some((each) => each.key === other) === true;
  const issues = fixed.filter(isIn);
  return attemptBase && issues.length > 0 ? [event("attempt.rebased", { issue: key, attemptBase, fixed: issues })] : [];
}
