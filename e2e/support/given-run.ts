import { event, type RunEvent, type RunEventData } from "@/server/core/run/events";
import { evolve, newRun } from "@/server/core/run/evolve";
import type { Finding } from "@/server/core/run/findings/state";
import { attemptBaseFor } from "@/server/core/run/issues/dependencies";
import type { Checks } from "@/server/core/run/issues/state";
import { headOf, issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import { signPlan } from "@/server/core/run/plan/acts";
import { type PlanDraft, planDraftSchema } from "@/server/core/run/plan/contract";
import { schedulePlan } from "@/server/core/run/plan/schedule-plan";
import type { Survey } from "@/server/core/run/plan/state";
import { changePolicy } from "@/server/core/run/shipping/acts";
import type { Run } from "@/server/core/run/state";
import type { Train } from "@/server/core/run/train/state";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";

/** Something that has happened: events, or a function that names them from the state so far, as a rule does. */
export type Step = RunEvent | Step[] | ((run: Run) => Step);
/** The fields of each issue's contract that matter to a test, by its key. An issue `a` claims `a.js`. */
type Issues = Record<string, object>;

export const by = { id: "pat", name: "Pat" };
export const BASELINE = { alreadyRed: {}, dropped: [], problems: [], tests: {} };
export const RED = [{ gate: "test", failure: "1 is not 2", tests: [] }];

/** The run after these further steps. No reconciler runs, so nothing happens that a test does not name. */
export function after(run: Run, step: Step): Run {
  if (typeof step === "function") return after(run, step(run));
  return Array.isArray(step) ? step.reduce(after, run) : evolve(run, [{ ...step, at: 0 }]);
}

export function filed(fields: Partial<RunEventData["run.filed"]> = {}): Run {
  const policy = projectSettingsSchema.parse({});
  const brief = { id: "r", projectId: "p", title: "Title", brief: "Brief", branch: "millwright/r" };
  return newRun({ ...brief, policy, autoSign: false, by, ...fields }, 0);
}

export const given = (...steps: Step[]): Run => after(filed(), steps);
export const typesOf = (events: RunEvent[]): string[] => events.map(({ type }) => type);

export function policy(settings: object): Step {
  return (run) => changePolicy(run, { policy: projectSettingsSchema.parse(settings), by });
}

export function surveyed(settings: object = {}, survey: Partial<Survey> = {}): Step {
  const parsed = repoSettingsSchema.parse({ gates: [{ name: "test", run: "test" }], ...settings });
  const found = { defaultBranch: "main", base: "base", proposed: false, hasCode: true, governance: [] };
  return event("run.surveyed", { ...found, declaresRunUsd: false, settings: parsed, ...survey });
}

export function draftOf(issues: Issues, fields: object = {}): PlanDraft {
  const common = { title: "Title", objective: "Objective", criteria: ["It works"] };
  const contracts = Object.entries(issues).map(([key, own]) => ({ key, claims: [`${key}.js`], ...common, ...own }));
  return planDraftSchema.parse({ summary: "Summary", issues: contracts, ...fields });
}

/** The planner's next version, analysed and reviewed, on a base whose gates pass. */
export function planned(issues: Issues, fields: object = {}): Step {
  return ({ plans }) => {
    const [version, draft] = [plans.length + 1, draftOf(issues, fields)];
    return [
      event("readiness.checked", { verdict: "ready", text: "", output: "", waitsFor: [] }),
      event("plan.proposed", { draft }),
      [0, version].map((each) => event("base.checked", { version: each, baseline: BASELINE })),
      event("plan.analysed", { version, schedule: schedulePlan({ issues: draft.issues, files: [] }), warnings: [] }),
      event("plan.reviewed", { version, findings: [] }),
    ];
  };
}

export const signLatest = (run: Run): RunEvent[] => signPlan(run, { version: run.plans.length, by });

export function signed(issues: Issues = { a: {} }, settings: object = {}): Step {
  return [surveyed(settings), planned(issues), signLatest];
}

export function coding(issue: string): Step {
  return (run) => {
    const attemptBase = must(attemptBaseFor(run, issueAt(run, issue), new Set()), "base");
    const base = attemptBase.builtOn.at(-1)?.commit ?? attemptBase.onto;
    return [
      event("attempt.started", { issue, attemptBase, feedback: [], stronger: false, findings: [] }),
      event("attempt.prepared", { issue, base, start: base, conflicts: [] }),
    ];
  };
}

/** A new attempt, whose commit is named for it: `a1` is the first of the issue `a`. */
export function submitted(issue: string): Step {
  return (run) => {
    const commit = `${issue}${issueAt(run, issue).attempts.length + 1}`;
    return [coding(issue), event("attempt.submitted", { issue, commit, files: [`${issue}.js`], summary: "" })];
  };
}

export const judging = (issue: string): Step => [submitted(issue), event("attempt.contract-passed", { issue })];
export const reviewed = (issue: string): Step => event("attempt.reviewed", { issue, review: { verdicts: [] } });

export function checked(issue: string, checks: Partial<Checks> = {}): Step {
  const proof = { red: { status: "proven" as const, tests: [] }, coverage: null, newDependencies: [], notChecked: [] };
  return event("attempt.checked", { issue, checks: { red: [], inherited: false, tests: {}, proof, ...checks } });
}

export function accepted(issue: string): Step {
  return [judging(issue), checked(issue), reviewed(issue), event("issue.accepted", { issue, findings: [] })];
}

export function failed(issue: string): Step {
  const failure = { cause: "review" as const, text: "It failed.", gates: [], signature: "same", counted: true };
  return event("attempt.failed", { issue, failure });
}

export function blocked(issue: string, limit: "gave-up" | "s1" = "gave-up"): Step {
  return event("issue.blocked", { issue, block: { limit, reason: "No." } });
}

/** The next train, composed as the commit `train1`, `train2` and so on. */
export function trainOf(keys: string[], fields: Partial<Train> = {}): Step {
  return (run) => {
    const number = run.trainCount + 1;
    const members = keys.map((key) => ({ key, commit: must(issueAt(run, key).candidate, "candidate").commit }));
    const plain = { number, members, onto: headOf(run), upstream: null, freshGates: [], finalFor: null };
    return [
      event("train.started", { ...plain, ...fields }),
      event("train.composed", { commit: `train${number}`, relocked: false, ...fields.composed }),
    ];
  };
}

export const tested = (red: Checks["red"] = []): Step => event("train.tested", { red, tests: {} });

export function merged(...issues: string[]): Step {
  const landed: Step = ({ trainCount }) =>
    event("train.landed", { commit: `train${trainCount}`, issues, keepsApprovals: false });
  return [issues.map(accepted), trainOf(issues), tested(), landed];
}

/** The only issue, `a`, has merged, and the head `train1` is pushed. */
export const ready: Step = [signed(), merged("a"), event("branch.published", { commit: "train1" })];
export const approved: Step = [ready, event("run.approved", { commit: "train1", by })];
export const merging: Step = [approved, event("run.status", { status: "merging" })];

/** An open S2 of the reviewer's, on the issue's latest commit or else on the whole. The first is `F1`. */
export function found(issue: string | null, fields: Partial<Finding> = {}): Step {
  return (run) => {
    const commit = issue ? must(lastAttempt(issueAt(run, issue)).submission, "submission").commit : headOf(run);
    const origin = { source: issue ? "review" : "last-review", raisedOn: issue, issue, commit, anchor: null } as const;
    const defect = { id: `F${Object.keys(run.findings).length + 1}`, severity: "S2", summary: "It is wrong." } as const;
    return event("finding.raised", {
      finding: { ...origin, ...defect, status: "open", votes: [], ruling: null, ...fields },
    });
  };
}
