import { carryOutAmendments } from "../amendments/evolve";
import { changeFindings } from "../findings/evolve";
import type { FindingChange } from "../findings/state";
import type { IssueCommit } from "../issues/state";
import { hasMergedWork, issueAt, issuesInOrder, lastAttempt, must } from "../lookup";
import { isReviewOf, type ReviewRecord } from "../reviews/state";
import type { Reducers } from "../state";
import type { Train } from "./state";

export interface TrainEventData {
  "train.started": Omit<Train, "composed" | "result">;
  "train.composed": { commit: string; relocked: boolean };
  "train.tested": NonNullable<Train["result"]>;
  "train.abandoned": { suspects: IssueCommit[] };
  /** `isReviewed` says that its one member's reviewer read the whole, so that no other review is needed. */
  "train.landed": {
    commit: string;
    issues: string[];
    keepsApprovals: boolean;
    isReviewed?: boolean;
    findings?: FindingChange[];
  };
  "last-review.started": { generation: number; base: string; commit: string };
  "last-review.finished": { findings: FindingChange[]; review?: ReviewRecord };
}

export const trainReducers: Reducers<TrainEventData> = {
  "train.started": (run, train) => {
    run.train = { ...train, composed: null, result: null };
    run.trainCount = train.number;
    if (train.freshGates.length > 0) run.rerunGates = [];
    if (train.members.length === 0 && train.finalFor !== null) run.isProofDue = false;
  },
  "train.composed": (run, composed) => {
    must(run.train, "train").composed = composed;
  },
  "train.tested": (run, result) => {
    must(run.train, "train").result = result;
  },
  "train.abandoned": (run, { suspects }) => {
    run.train = null;
    run.suspects = suspects;
  },
  "train.landed": (run, { commit, issues, keepsApprovals, isReviewed, findings = [] }) => {
    const train = must(run.train, "train");
    const integration = must(run.integration, "integration branch");
    integration.head = commit;
    const { tests, branch } = must(train.result, "result");
    integration.tests = { ...tests };
    integration.branch = branch;
    run.isProofDue = branch?.proof === null;
    changeFindings(run, findings);
    integration.base = train.upstream ?? integration.base;
    for (const key of issues) {
      const issue = issueAt(run, key);
      must(issue.candidate, "candidate").merged = true;
      lastAttempt(issue).merged = true;
      issue.status = "merged";
      issue.kept = null;
      carryOutAmendments(run, key);
      if (!issue.upstream) continue;
      integration.base = issue.upstream;
      issue.upstream = null;
      issue.settledUpstream = true;
    }
    if (issuesInOrder(run).some(hasMergedWork)) integration.train = train.number;
    if (run.lastReview?.review && isReviewOf(run.lastReview.review, branch)) run.lastReview.review.hasLanded = true;
    if (isReviewed) {
      run.lastReview = { ...run.lastReview, generation: run.generation, base: integration.base, commit, done: true };
      run.changedSinceReview = [];
    }
    delete run.workToCarry;
    run.approvals = keepsApprovals ? run.approvals.map((approval) => ({ ...approval, commit })) : [];
    if (run.upstream === train.upstream) run.upstream = null;
    run.suspects = run.suspects.filter(({ key }) => !issues.includes(key));
    run.manualMerge = null;
    run.train = null;
  },
  "last-review.started": (run, review) => {
    run.lastReview = { ...review, done: false };
  },
  "last-review.finished": (run, { findings, review }, at) => {
    const lastReview = must(run.lastReview, "last review");
    lastReview.done = true;
    const { commit } = lastReview;
    if (review) lastReview.review = { ...review, commit, at, hasLanded: isReviewOf(review, run.integration?.branch) };
    if (lastReview.generation === run.generation) run.changedSinceReview = [];
    changeFindings(run, findings);
  },
};
