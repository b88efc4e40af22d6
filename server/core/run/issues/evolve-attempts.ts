import { restoreAmendments } from "../amendments/evolve";
import { changeFindings } from "../findings/evolve";
import type { FindingChange } from "../findings/state";
import { findingsOf, hasMergedWork, issueAt, lastAttempt, must, preparedAttempt } from "../lookup";
import type { ReviewRecord } from "../reviews/state";
import type { Reducers, Run } from "../state";
import { nextGeneration } from "./evolve";
import type { AttemptBase, Block, Checks, CodersWord, Failure, Issue } from "./state";

export interface AttemptEventData {
  "attempt.started": {
    issue: string;
    attemptBase: AttemptBase;
    feedback: string[];
    stronger: boolean;
    findings: FindingChange[];
  };
  "attempt.prepared": { issue: string; base: string; start: string; conflicts: string[] };
  /** The attempt's base could not be put together, so it never began. */
  "attempt.withdrawn": { issue: string };
  /** The coder goes on, from its checkpoint, on a base that has the fixes of these issues. */
  "attempt.rebased": { issue: string; attemptBase: AttemptBase; fixed: string[] };
  "attempt.checkpointed": { issue: string; commit: string };
  "attempt.submitted": { issue: string; commit: string; files: string[] } & CodersWord;
  "attempt.given-up": { issue: string; commit: string; block: Block };
  "attempt.contract-passed": { issue: string };
  "attempt.carried": { issue: string; attemptBase: AttemptBase; base: string; commit: string };
  "attempt.checked": { issue: string; checks: Checks };
  "attempt.reviewed": { issue: string; review: ReviewRecord };
  "attempt.failed": { issue: string; failure: Failure };
}

function makeCandidate(run: Run, issue: Issue): void {
  const attempt = lastAttempt(issue);
  issue.candidate = { ...must(attempt.submission, "submission"), attempt: attempt.number, merged: false };
  nextGeneration(run, issue.contract.key);
}

export const attemptReducers: Reducers<AttemptEventData> = {
  "attempt.started": (run, { issue: key, findings, ...start }, at) => {
    const issue = issueAt(run, key);
    changeFindings(run, findings);
    issue.attempts.push({
      ...start,
      number: issue.attempts.length + 1,
      startedAt: at,
      endedAt: null,
      mendedOn: issue.mendedOn,
      prepared: null,
      checkpoint: null,
      submission: null,
      revision: 0,
      freshGates: [],
      checks: null,
      review: null,
      failure: null,
      merged: false,
      tokens: 0,
    });
    issue.status = "coding";
    // An issue that is brought back goes on from its old work, with all that was said of it.
    if (issue.dropped && !hasMergedWork(issue)) restoreAmendments(run, key);
    issue.dropped = null;
    issue.pending = [];
    issue.mendedOn = null;
  },
  "attempt.prepared": (run, { issue, ...prepared }) => {
    lastAttempt(issueAt(run, issue)).prepared = prepared;
  },
  "attempt.withdrawn": (run, { issue: key }) => {
    const issue = issueAt(run, key);
    const { feedback, mendedOn } = must(issue.attempts.pop(), "attempt");
    issue.status = "waiting";
    issue.pending.unshift(...feedback);
    issue.mendedOn = mendedOn;
  },
  "attempt.rebased": (run, { issue, attemptBase, fixed }) => {
    const attempt = lastAttempt(issueAt(run, issue));
    attempt.attemptBase = attemptBase;
    attempt.prepared = attempt.checkpoint = null;
    attempt.fixesTaken = [...(attempt.fixesTaken ?? []), fixed];
  },
  "attempt.checkpointed": (run, { issue: key, commit }) => {
    const issue = issueAt(run, key);
    lastAttempt(issue).checkpoint = commit;
    issue.kept = { base: preparedAttempt(issue).base, commit };
  },
  "attempt.submitted": (run, { issue: key, ...submitted }) => {
    const issue = issueAt(run, key);
    const attempt = lastAttempt(issue);
    const { base } = preparedAttempt(issue);
    attempt.submission = { ...attempt.attemptBase, ...submitted, base };
    issue.status = "judging";
    issue.kept = { base, commit: submitted.commit };
  },
  "attempt.given-up": (run, { issue: key, commit, block }, at) => {
    const issue = issueAt(run, key);
    lastAttempt(issue).endedAt = at;
    issue.status = "waiting";
    issue.block = block;
    issue.kept = { base: preparedAttempt(issue).base, commit };
  },
  "attempt.contract-passed": (run, { issue }) => makeCandidate(run, issueAt(run, issue)),
  "attempt.carried": (run, { issue: key, attemptBase, base, commit }) => {
    const issue = issueAt(run, key);
    const attempt = lastAttempt(issue);
    const before = must(attempt.submission, "submission");
    for (const finding of findingsOf(run, issue)) if (finding.commit === before.commit) finding.commit = commit;
    attempt.submission = { ...before, ...attemptBase, base, commit };
    attempt.revision += 1;
    attempt.checks = null;
    issue.kept = { base, commit };
    makeCandidate(run, issue);
  },
  "attempt.checked": (run, { issue, checks }) => {
    lastAttempt(issueAt(run, issue)).checks = checks;
  },
  "attempt.reviewed": (run, { issue, review }, at) => {
    lastAttempt(issueAt(run, issue)).review = { ...review, at };
  },
  "attempt.failed": (run, { issue: key, failure }, at) => {
    const issue = issueAt(run, key);
    const attempt = lastAttempt(issue);
    attempt.failure = failure;
    attempt.endedAt ??= at;
    issue.status = "waiting";
    run.approvals = [];
  },
};
