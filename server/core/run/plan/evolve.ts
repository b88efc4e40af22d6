import { current, isDraft } from "mutative";
import { taskKey } from "@/server/core/work/state";
import type { Reducers } from "../events";
import { newIssue, recordDrop } from "../issues/evolve";
import { issueAt, must, planAt } from "../lookup";
import type { Run } from "../state";
import type { PlanEventData, PlanRevision } from "./events";
import type { Plan } from "./state";

function adoptPlan(run: Run, plan: Plan): void {
  // A copy, so that issues share no objects with the plan.
  const { draft, analysis } = structuredClone(isDraft(plan) ? current(plan) : plan);
  const { order, after, chain } = must(analysis, "analysed plan").schedule;
  for (const contract of draft.issues) {
    const { key } = contract;
    const issue = Object.hasOwn(run.issues, key) ? issueAt(run, key) : newIssue(contract);
    run.issues[key] = { ...issue, contract, after: after[key] ?? [], chain: chain[key] ?? 1 };
  }
  run.order = [...new Set([...order, ...run.order])];
}

function recordRevision(run: Run, { changed, dropped, rerunGates }: PlanRevision): void {
  for (const { issue: key, unblocked, feedback } of changed) {
    const issue = issueAt(run, key);
    const tester = taskKey({ kind: "write-tests", issue: key });
    run.retries[tester] = (run.retries[tester] ?? 0) + 1;
    issue.heldOut = null;
    issue.limitsFrom = issue.attempts.length;
    issue.pending.push(...feedback);
    if (unblocked) issue.block = null;
    if (issue.status === "dropped") issue.status = "waiting";
  }
  for (const drop of dropped) recordDrop(run, drop);
  if (!rerunGates) return;
  run.train = null;
  run.rerunGates = rerunGates;
}

export const planReducers: Reducers<keyof PlanEventData> = {
  "run.surveyed": (run, survey) => {
    run.survey = survey;
  },
  "readiness.checked": (run, readiness) => {
    run.readiness = readiness;
  },
  "run.triaged": (run, triage) => {
    run.triage = triage;
  },
  "run.answered": (run, { question, answer, effect }) => {
    run.answers.push({ question, answer });
    if (effect === "accept") run.triage = { verdict: "accept", reason: answer };
    if (effect === "triage-again") run.triage = null;
    if (effect === "ready") run.readiness = { verdict: "ready", text: "", output: "", waitsFor: [] };
    if (effect === "survey-again") run.readiness = run.survey = run.baseline = null;
  },
  "base.checked": (run, { version, baseline }) => {
    if (version === 0) run.baseline = baseline;
    else planAt(run, version).baseline = baseline;
  },
  "plan.requested": (run, { feedback, revisions, by }, at) => {
    run.planRequests += 1;
    run.planRequest = {
      number: run.planRequests,
      feedback: [...(run.planRequest?.feedback ?? []), ...feedback],
      revisions,
    };
    if (by) run.planTalk.push({ by, text: feedback.join("\n"), at, version: run.plans.length });
  },
  "plan.proposed": (run, { draft, by }, at) => {
    run.plans.push({
      version: run.plans.length + 1,
      draft,
      author: by ?? null,
      at,
      revisions: run.planRequest?.revisions ?? 0,
      analysis: null,
      review: null,
      baseline: null,
      discarded: false,
    });
    run.planRequest = null;
  },
  "plan.analysed": (run, { version, ...analysis }) => {
    planAt(run, version).analysis = analysis;
  },
  "plan.reviewed": (run, { version, findings }) => {
    planAt(run, version).review = findings;
  },
  "plan.discarded": (run) => {
    run.planRequest = null;
    for (const plan of run.plans.slice(run.signed?.version ?? 0)) plan.discarded = true;
  },
  "plan.signed": (run, { revision, ...signed }, at) => {
    const { base } = must(run.survey, "survey");
    run.signed = { ...signed, at };
    run.integration ??= { head: base, base, tests: { ...signed.baseline.tests }, train: null, published: null };
    run.generation += 1;
    run.approvals = [];
    if (revision) recordRevision(run, revision);
    adoptPlan(run, planAt(run, signed.version));
  },
};
