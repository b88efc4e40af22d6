import { current, isDraft } from "mutative";
import type { TestBlobs } from "@/server/core/gates/validation";
import type { Readiness } from "@/server/core/readiness/readiness";
import type { SignedChange } from "@/server/core/settings/kept-settings";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { SettingsChange } from "@/server/core/settings/settings-change";
import type { Actor, Remark } from "@/server/core/team/actor";
import { taskKey } from "@/server/core/work/state";
import { carryOutAmendments, dropAmendments, recordAmendment } from "../amendments/evolve";
import { differ } from "../differ";
import type { Defect } from "../findings/defect";
import { type IssueDrop, newIssue, nextGeneration, recordDrop } from "../issues/evolve";
import { isFinished, issueAt, issuesInOrder, must, planAt } from "../lookup";
import type { Reducers, Run } from "../state";
import type { Triage } from "./brief";
import type { Analysis, Baseline, Plan, SetupOutcome, SetupTrial, Survey } from "./state";

/** What a later version of the plan does to the work under way. */
export interface PlanRevision {
  /** Issues that start afresh, because their contract changed or they are brought back. */
  changed: { issue: string; unblocked: boolean; feedback: string[] }[];
  dropped: IssueDrop[];
  /** Null unless the settings changed. Then the running train is given up, and these gates run again on the head. */
  rerunGates: string[] | null;
  /** Gates that are added or changed, so that the tests which passed under their names are no longer expected. */
  newGates?: string[];
}

export interface AnswerEffect {
  question: string;
  effect: "accept" | "triage-again" | "ready" | "survey-again";
}

export interface PlanEventData {
  "run.surveyed": Survey;
  "run.triaged": Triage;
  /** `overrule` goes on to the plan without asking the triager again. */
  "run.answered": AnswerEffect & { answer: string; overrule: boolean; by: Actor };
  "readiness.checked": Readiness;
  "base.checked": { version: number; baseline: Baseline };
  "setup.requested": Record<never, never>;
  "setup.tried": SetupTrial;
  "setup.sent-back": Record<never, never>;
  "setup.ended": SetupOutcome;
  "plan.requested": { feedback: string[]; revisions: number; by?: Actor };
  "plan.proposed": Pick<Plan, "draft" | "onlyFillsGaps"> & { by?: Actor };
  "plan.analysed": Analysis & { version: number };
  "plan.reviewed": { version: number; findings: Defect[] };
  "plan.discarded": { by: Actor };
  "plan.signed": {
    version: number;
    settings: RepoSettings;
    baseline: Baseline;
    revision?: PlanRevision;
    keeps?: SignedChange;
    by: Actor;
  };
  "settings.requested": { issue: string; change: SettingsChange; by: Actor };
}

function adoptPlan(run: Run, plan: Plan): void {
  // A copy, so that issues share no objects with the plan.
  const { draft, analysis } = structuredClone(isDraft(plan) ? current(plan) : plan);
  const { order, after, chain } = must(analysis, "analysed plan").schedule;
  for (const contract of draft.issues) {
    const { key } = contract;
    const known = Object.hasOwn(run.issues, key) ? issueAt(run, key) : undefined;
    const heard = known && !differ(known.contract, contract) ? known.heard : run.amendments.length;
    run.issues[key] = {
      ...(known ?? newIssue(contract)),
      contract,
      heard,
      after: after[key] ?? [],
      chain: chain[key] ?? 1,
    };
  }
  run.order = [...new Set([...order, ...run.order])];
}

/** A new gate answers for the tests that it passed on the base, unless the head has moved on from there. */
function expectTestsOf(run: Run, gates: string[]): void {
  const integration = must(run.integration, "integration branch");
  const onBase = integration.head === run.survey?.base ? must(run.signed, "signed plan").baseline.tests : {};
  const renewed = (tests: TestBlobs): TestBlobs =>
    Object.fromEntries([
      ...Object.entries(tests).filter(([gate]) => !gates.includes(gate)),
      ...Object.entries(onBase).filter(([gate]) => gates.includes(gate)),
    ]);
  integration.tests = renewed(integration.tests);
  for (const issue of issuesInOrder(run).filter((each) => !isFinished(each))) {
    const attempt = issue.attempts.at(-1);
    for (const base of [attempt?.attemptBase, attempt?.submission]) if (base) base.ontoTests = renewed(base.ontoTests);
  }
}

function recordRevision(run: Run, { changed, dropped, rerunGates, newGates }: PlanRevision, leftOut: Remark): void {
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
  for (const drop of dropped) recordDrop(run, drop, leftOut);
  if (newGates) expectTestsOf(run, newGates);
  if (!rerunGates) return;
  run.train = null;
  run.rerunGates = rerunGates;
}

export const planReducers: Reducers<PlanEventData> = {
  "run.surveyed": (run, survey) => {
    run.survey = survey;
  },
  "readiness.checked": (run, readiness) => {
    run.readiness = readiness;
  },
  "run.triaged": (run, triage) => {
    run.triage = triage;
  },
  "run.answered": (run, { question, answer, effect, by }, at) => {
    recordAmendment(run, { kind: "answer", issue: null, question, text: answer, by, at });
    if (effect === "accept") run.triage = { verdict: "accept", reason: answer };
    if (effect === "triage-again") run.triage = null;
    if (effect === "ready") run.readiness = { verdict: "ready", text: "", output: "", waitsFor: [] };
    if (effect === "survey-again") run.readiness = run.survey = run.baseline = null;
  },
  "base.checked": (run, { version, baseline }) => {
    if (version === 0) run.baseline = baseline;
    else planAt(run, version).baseline = baseline;
  },
  "setup.requested": (run) => {
    run.setupRounds = (run.setupRounds ?? 0) + 1;
    run.setupAgent = { trials: [], wasSentBack: false, outcome: null };
  },
  "setup.tried": (run, trial) => {
    must(run.setupAgent, "set-up agent").trials.push(trial);
  },
  "setup.sent-back": (run) => {
    must(run.setupAgent, "set-up agent").wasSentBack = true;
  },
  "setup.ended": (run, outcome) => {
    must(run.setupAgent, "set-up agent").outcome = outcome;
  },
  "plan.requested": (run, { feedback, revisions, by }, at) => {
    run.planRequests += 1;
    run.planRequest = {
      number: run.planRequests,
      feedback: [...(run.planRequest?.feedback ?? []), ...feedback],
      revisions,
    };
    if (by) recordAmendment(run, { kind: "plan", issue: null, text: feedback.join("\n"), by, at });
  },
  "plan.proposed": (run, { by, ...drafted }, at) => {
    run.plans.push({
      version: run.plans.length + 1,
      ...drafted,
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
  "plan.discarded": (run, { by }, at) => {
    dropAmendments(run, null, { by, at, text: "The new version of the plan was discarded." });
    run.planRequest = null;
    for (const plan of run.plans.slice(run.signed?.version ?? 0)) plan.discarded = true;
  },
  "plan.signed": (run, { revision, ...signed }, at) => {
    const { base } = must(run.survey, "survey");
    run.signed = { ...signed, at };
    run.integration ??= { head: base, base, tests: { ...signed.baseline.tests }, train: null, published: null };
    nextGeneration(run, null);
    run.approvals = [];
    carryOutAmendments(run, null);
    const leftOut = { by: signed.by, at, text: `Version ${signed.version} of the plan leaves it out.` };
    if (revision) recordRevision(run, revision, leftOut);
    planAt(run, signed.version).wasSigned = true;
    adoptPlan(run, planAt(run, signed.version));
  },
  "settings.requested": (run, { issue, change }) => {
    run.settingsCommits.push({ issue, change });
    run.approvals = [];
    nextGeneration(run, issue);
  },
};
