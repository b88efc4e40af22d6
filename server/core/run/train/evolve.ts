import type { Reducers } from "@/server/core/run/events";
import { issueAt, issuesInOrder, lastAttempt, must } from "@/server/core/run/lookup";
import type { TrainEventData } from "./events";

export const trainReducers: Reducers<keyof TrainEventData> = {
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
  "train.landed": (run, { commit, issues }) => {
    const train = must(run.train, "train");
    const integration = must(run.integration, "integration branch");
    Object.assign(integration, { head: commit, tests: { ...must(train.result, "result").tests } });
    integration.base = train.upstream ?? integration.base;
    for (const key of issues) {
      const issue = issueAt(run, key);
      must(issue.candidate, "candidate").merged = true;
      lastAttempt(issue).merged = true;
      Object.assign(issue, { status: "merged", kept: null });
      if (!issue.upstream) continue;
      integration.base = issue.upstream;
      Object.assign(issue, { upstream: null, settledUpstream: true });
    }
    if (issuesInOrder(run).some(({ attempts }) => attempts.some(({ merged }) => merged)))
      integration.train = train.number;
    delete run.workToCarry;
    // An approval outlives only a conflict-free merge of the default branch.
    const stands = issues.length === 0 && !train.composed?.relocked;
    run.approvals = stands ? run.approvals.map((approval) => ({ ...approval, commit })) : [];
    if (run.upstream === train.upstream) run.upstream = null;
    run.suspects = run.suspects.filter(({ key }) => !issues.includes(key));
    run.manualMerge = null;
    run.train = null;
  },
  "last-review.started": (run, review) => {
    run.lastReview = { ...review, done: false };
  },
  "last-review.finished": (run) => {
    const review = must(run.lastReview, "last review");
    review.done = true;
    // The whole has been judged again, so what earlier reviews of it left with no coder is overtaken.
    for (const finding of Object.values(run.findings)) {
      const overtaken =
        finding.source === "last-review" && finding.commit !== review.commit && finding.severity !== "S1";
      const unsettled = finding.status === "open" || finding.status === "disputed";
      if (overtaken && unsettled && finding.issue === null) finding.status = "superseded";
    }
  },
};
