import { planAt } from "@/server/core/run/lookup";
import { doubtsAbout, signablePlan, unsignedPlan } from "@/server/core/run/plan/advance-plan";
import type { PlanDraft } from "@/server/core/run/plan/contract";
import { ownGates, planBaseline, planSettings } from "@/server/core/run/plan/plan-settings";
import type { Baseline, Plan } from "@/server/core/run/plan/state";
import type { Run } from "@/server/core/run/state";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { readRun } from "@/server/runs/read-run";
import { type PlacedValidation, readValidations } from "./read-validations";

export type PlanStanding = "signed" | "signable" | "checking" | "discarded" | "replaced";

export interface PlanVersion extends Plan {
  standing: PlanStanding;
  /** The version before, to show the difference. */
  previous: PlanDraft | null;
  settings: RepoSettings;
  /** Null while the gates run on the base. */
  onBase: Baseline | null;
  doubts: string[];
}

export interface PlanView extends Pick<Run, "brief" | "amendments" | "triage"> {
  versions: (Pick<Plan, "version" | "author" | "at"> & { standing: PlanStanding; summary: string })[];
  plan: PlanVersion | null;
  signed: Pick<NonNullable<Run["signed"]>, "version" | "by" | "at"> | null;
  planning: boolean;
  gatesFrom: "file" | "proposal" | "plan";
  /** The gates' results on the base. */
  validations: PlacedValidation[];
}

function standingOf(run: Run, plan: Plan): PlanStanding {
  if (plan.version === run.signed?.version) return "signed";
  if (plan.discarded) return "discarded";
  if (plan !== unsignedPlan(run)) return "replaced";
  return signablePlan(run) ? "signable" : "checking";
}

function describePlan(run: Run, plan: Plan): PlanVersion {
  const standing = standingOf(run, plan);
  const frozen = standing === "signed" ? run.signed : null;
  const baseline = frozen?.baseline ?? planBaseline(run, plan);
  const onBase = "awaits" in baseline ? null : baseline;
  return {
    ...plan,
    standing,
    onBase,
    previous: run.plans.slice(0, plan.version - 1).findLast(({ discarded }) => !discarded)?.draft ?? null,
    settings: frozen?.settings ?? planSettings(run, plan),
    doubts: onBase && standing === "signable" ? doubtsAbout(run, plan, onBase) : [],
  };
}

/** By default, the latest version that has not been discarded. */
export async function readPlan({ runId, version: asked }: { runId: string; version?: number }): Promise<PlanView> {
  const [run, validations] = await Promise.all([
    readRun(runId),
    readValidations({ runId, issueKey: null, train: null }),
  ]);
  const { brief, amendments, triage, signed, survey, plans } = run;
  const plan = asked ? planAt(run, asked) : plans.findLast(({ discarded }) => !discarded);
  return {
    brief,
    amendments,
    triage,
    versions: plans.map((each) => {
      const { version, author, at, draft } = each;
      return { version, author, at, standing: standingOf(run, each), summary: draft.summary.slice(0, 400) };
    }),
    plan: plan && survey ? describePlan(run, plan) : null,
    signed: signed && { version: signed.version, by: signed.by, at: signed.at },
    planning: !run.ended && (run.planRequest !== null || !survey),
    gatesFrom: ownGates(run).length === 0 ? "plan" : survey?.proposed ? "proposal" : "file",
    validations,
  };
}
