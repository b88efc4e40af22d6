import { openRequests } from "../amendments/lookup";
import type { Issue } from "../issues/state";
import { isFinished, issuesInOrder, lastAttempt } from "../lookup";
import type { Run } from "../state";

/** After a rewrite even a single issue is read again, since its review was of a change to other code. */
export function needsLastReview(run: Run): boolean {
  const planned = issuesInOrder(run).filter(({ upstream, settledUpstream }) => !upstream && !settledUpstream);
  return planned.length > 1 || run.rewrites !== undefined;
}

export function lacksLastReview(run: Run): boolean {
  return needsLastReview(run) && !(run.lastReview?.done && run.lastReview.generation === run.generation);
}

/**
 * Whether the issue's own reviewer reads the whole branch, so that no other review is needed: it is the run's only
 * issue, or it carries a request, is built on the head, and nothing else has changed since the whole was reviewed.
 */
export function isReviewedAsWhole(run: Run, issue: Issue): boolean {
  const { key } = issue.contract;
  if (issue.upstream || !needsLastReview(run)) return !issue.upstream;
  const { onto, builtOn } = lastAttempt(issue).submission ?? {};
  return (
    openRequests(run, key).length > 0 &&
    onto === run.integration?.head &&
    builtOn?.length === 0 &&
    run.changedSinceReview?.every((each) => each === key) === true &&
    issuesInOrder(run).every((other) => other.contract.key === key || isFinished(other))
  );
}
