import { carryOutAmendments } from "../amendments/evolve";
import { changeFindings, type FindingChange } from "../findings/evolve";
import type { IssueCommit } from "../issues/state";
import { hasMergedWork, issueAt, issuesInOrder, lastAttempt, must } from "../lookup";
import type { Reducers } from "../state";
import type { Train } from "./state";

export interface TrainEventData {
  "train.started": Omit<Train, "composed" | "result">;
  "train.composed": { commit: string; relocked: boolean };
  "train.tested": NonNullable<Train["result"]>;
  "train.abandoned": { suspects: IssueCommit[] };
  "train.landed": { commit: string; issues: string[]; keepsApprovals: boolean };
  "last-review.started": { generation: number; base: string; commit: string };
  "last-review.finished": { findings: FindingChange[] };
}

export const trainReducers: Reducers<TrainEventData> = {
  "train.started": (run, train) => {
    run.train = { ...train, composed: null, result: null };
    run.trainCount = train.number;
    if (train.freshGates.length > 0) run.rerunGates = [];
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
  "train.landed": (run, { commit, issues, keepsApprovals }) => {
    const train = must(run.train, "train");
    const integration = must(run.integration, "integration branch");
    integration.head = commit;
    integration.tests = { ...must(train.result, "result").tests };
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
  "last-review.finished": (run, { findings }) => {
    must(run.lastReview, "last review").done = true;
    changeFindings(run, findings);
  },
};
