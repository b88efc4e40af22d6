import { isDeepStrictEqual } from "node:util";
import { current, isDraft } from "mutative";
import { isReady, openQuestion } from "@/server/core/readiness/readiness";
import type { Reducers } from "@/server/core/run/events";
import { dropIssue, newIssue } from "@/server/core/run/issues/evolve";
import { issueAt, must, planAt } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { taskKey } from "@/server/core/run/task";
import type { PlanEventData } from "./events";
import type { Plan } from "./state";

const CONTRACT_CHANGED = "A new version of the plan changed this issue's contract. Bring the work in line with it.";

// A copy, so that issues share no objects with the plan.
function plain<T extends object>(value: T): T {
  return structuredClone(isDraft(value) ? current(value) : value);
}

function adoptPlan(run: Run, plan: Plan): void {
  const { schedule } = must(plan.analysis, "analysed plan");
  const planned = new Set(schedule.order);
  for (const contract of plan.draft.issues) {
    const issue = Object.hasOwn(run.issues, contract.key) ? issueAt(run, contract.key) : null;
    if (!issue) run.issues[contract.key] = newIssue(contract);
    else if (issue.status === "dropped" || !isDeepStrictEqual(plain(issue.contract), contract)) {
      // Its code is judged again under the new contract, and its findings stand until then.
      issue.contract = contract;
      issue.limitsFrom = issue.attempts.length;
      issue.heldOut = null;
      const tester = taskKey({ kind: "write-tests", issue: contract.key });
      run.retries[tester] = (run.retries[tester] ?? 0) + 1;
      if (issue.block?.limit !== "s1") issue.block = null;
      if (issue.attempts.length > 0) issue.pending.push(CONTRACT_CHANGED);
      if (issue.status === "dropped") issue.status = "waiting";
    }
    Object.assign(issueAt(run, contract.key), {
      after: schedule.after[contract.key] ?? [],
      chain: schedule.chain[contract.key] ?? 1,
    });
  }
  const others = run.order.filter((key) => !planned.has(key));
  for (const key of others) {
    const issue = issueAt(run, key);
    if (!issue.upstream && !issue.attempts.some((attempt) => attempt.merged)) dropIssue(run, issue);
  }
  run.order = [...schedule.order, ...others];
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
  "run.answered": (run, { answer, overrule }) => {
    run.answers.push({ question: must(openQuestion(run), "question").text, answer });
    if (isReady(run)) run.triage = overrule ? { verdict: "accept", reason: answer } : null;
    else if (overrule) run.readiness = { verdict: "ready", text: "", output: "", waitsFor: [] };
    // Whatever unblocked the brief has probably moved the default branch.
    else Object.assign(run, { readiness: null, survey: null, baseline: null });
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
  "plan.signed": (run, signed, at) => {
    const { base } = must(run.survey, "survey");
    if (run.signed && !isDeepStrictEqual(plain(run.signed.settings), signed.settings)) {
      // What passed the old gates has not passed these.
      run.train = null;
      run.rerunGates = run.integration?.train ? signed.settings.gates.map(({ name }) => name) : [];
    }
    run.signed = { ...signed, at };
    run.integration ??= { head: base, base, tests: { ...signed.baseline.tests }, train: null, published: null };
    run.generation += 1;
    run.approvals = [];
    adoptPlan(run, plain(planAt(run, signed.version)));
  },
};
