import { stillUngated, type UngatedCheck } from "@/server/core/ci/ungated-check";
import { describeRedCheck } from "@/server/core/gates/judging/known-errors";
import { runBudgetUsd } from "@/server/core/run/budgets";
import { planAt } from "@/server/core/run/lookup";
import { doubtsAbout, signablePlan, unsignedPlan } from "@/server/core/run/plan/advance-plan";
import { stayingDropped } from "@/server/core/run/plan/check-plan";
import { settingsToCommit } from "@/server/core/run/plan/commit-settings";
import type { PlanDraft } from "@/server/core/run/plan/contract";
import type { ExpectedCost } from "@/server/core/run/plan/describe-cost";
import { type SettingsSource, settingsSources, versionToCompare } from "@/server/core/run/plan/describe-plan";
import {
  awaitedGates,
  draftToEdit,
  isBare,
  latestPlan,
  ownSettings,
  planBaseline,
  planSettings,
  projectSettings,
} from "@/server/core/run/plan/plan-settings";
import { describeSetupOutcome } from "@/server/core/run/plan/setup-agent";
import type { Baseline, Plan, SetupOutcome } from "@/server/core/run/plan/state";
import type { Run } from "@/server/core/run/state";
import { settingsLines } from "@/server/core/settings/describe-settings";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { EditableKey, SettingsChange } from "@/server/core/settings/settings-change";
import { readExpectedCost } from "@/server/runs/read-expected-cost";
import { readRun } from "@/server/runs/read-run";
import { type PlacedValidation, readValidations } from "./read-validations";

export type PlanStanding = "signed" | "signable" | "checking" | "discarded" | "replaced";

export interface PlanVersion extends Plan {
  standing: PlanStanding;
  /** What its changes are shown against. */
  previous: { version: number; wasSigned: boolean; draft: PlanDraft; settings: RepoSettings } | null;
  settings: RepoSettings;
  /** The project's settings with the set-up agent's changes. The draft's settings are laid over them. */
  ownSettings: RepoSettings;
  sources: SettingsSource[];
  /** The gates that cannot pass until an issue is done. */
  awaited: { gate: string; issue: string }[];
  /** Its issues that were dropped, and that it does not bring back. */
  dropped: string[];
  /** Null while the gates run on the base. */
  onBase: Baseline | null;
  /** A sentence for each lint or type gate that is red on the base. */
  redChecks: string[];
  doubts: string[];
  ungated: UngatedCheck[];
  /** Null where people's own agents do the work, or for a plan that nothing has priced. */
  expectedCost: ExpectedCost | null;
  /** The run's limit in dollars. */
  budgetUsd?: number;
}

export interface SetupAgentView {
  /** Null while it works. */
  outcome: SetupOutcome | null;
  summary: string | null;
  trials: number;
  /** Why it was called. */
  failure: string;
  /** The settings before and after its change, a fact a line. */
  proposed: string[];
  mended: string[];
}

export interface PlanView extends Pick<Run, "brief" | "amendments" | "triage"> {
  versions: (Pick<Plan, "version" | "author" | "at"> & { standing: PlanStanding; summary: string })[];
  plan: PlanVersion | null;
  signed: Pick<NonNullable<Run["signed"]>, "version" | "by" | "at"> | null;
  planning: boolean;
  /** Null unless the proposed settings failed on the base. */
  setupAgent: SetupAgentView | null;
  /** The repository has no code, so nothing is tried on the base. */
  isBare: boolean;
  /** What the project had kept until `millwright.yml` changed it. */
  overruled: EditableKey[];
  /** What `plans.commitSettings` would change in `millwright.yml`, if anything. */
  settingsToCommit: SettingsChange | null;
  /** The latest issue that commits it. */
  settingsIssue: string | null;
  /** The gates' results on the base. */
  validations: PlacedValidation[];
}

function standingOf(run: Run, plan: Plan): PlanStanding {
  if (plan.version === run.signed?.version) return "signed";
  if (plan.discarded) return "discarded";
  if (plan !== unsignedPlan(run)) return "replaced";
  return signablePlan(run) ? "signable" : "checking";
}

/** Until a plan is signed, its cost follows the settings. After that it stays what a worker worked out. */
async function expectedCostOf(run: Run, plan: Plan): Promise<ExpectedCost | null> {
  const isOpen = !run.ended && plan === unsignedPlan(run);
  const now = isOpen ? await readExpectedCost(run, plan.draft) : undefined;
  return now === undefined ? (plan.analysis?.expected?.cost ?? null) : now;
}

async function describePlan(run: Run, plan: Plan): Promise<PlanVersion> {
  const standing = standingOf(run, plan);
  const frozen = standing === "signed" ? run.signed : null;
  const baseline = frozen?.baseline ?? planBaseline(run, plan);
  const onBase = "awaits" in baseline ? null : baseline;
  const draft = draftToEdit(run, plan);
  const before = versionToCompare(run, plan);
  return {
    ...plan,
    draft,
    standing,
    onBase,
    redChecks: (onBase?.redChecks ?? []).map(describeRedCheck),
    previous: before
      ? {
          version: before.version,
          wasSigned: before.wasSigned === true,
          draft: draftToEdit(run, before),
          settings: planSettings(run, before),
        }
      : null,
    ownSettings: ownSettings(run),
    sources: settingsSources(run, plan),
    awaited: awaitedGates(run, plan),
    dropped: stayingDropped(run, draft),
    settings: frozen?.settings ?? planSettings(run, plan),
    doubts: onBase && standing === "signable" ? doubtsAbout(run, plan, onBase) : [],
    ungated: stillUngated(run.survey?.ungated, (frozen?.settings ?? planSettings(run, plan)).gates),
    expectedCost: await expectedCostOf(run, plan),
    budgetUsd: runBudgetUsd(run),
  };
}

function describeSetupAgent(run: Run): SetupAgentView | null {
  const { setupAgent, baseline, ended } = run;
  if (!setupAgent || (ended && !setupAgent.outcome)) return null;
  return {
    outcome: setupAgent.outcome,
    summary: describeSetupOutcome(run),
    trials: setupAgent.trials.length,
    failure: baseline?.problems.map(({ message }) => message).join("\n\n") || "No gate ran the repository's tests.",
    proposed: settingsLines(projectSettings(run)),
    mended: settingsLines(ownSettings(run)),
  };
}

/** By default, the latest version that has not been discarded. */
export async function readPlan({ runId, version: asked }: { runId: string; version?: number }): Promise<PlanView> {
  const [run, validations] = await Promise.all([
    readRun(runId),
    readValidations({ runId, issueKey: null, train: null }),
  ]);
  const { brief, amendments, triage, signed, survey, plans } = run;
  const plan = asked ? planAt(run, asked) : latestPlan(run);
  return {
    brief,
    amendments,
    triage,
    versions: plans.map((each) => {
      const { version, author, at, draft } = each;
      return { version, author, at, standing: standingOf(run, each), summary: draft.summary.slice(0, 400) };
    }),
    plan: plan && survey ? await describePlan(run, plan) : null,
    signed: signed && { version: signed.version, by: signed.by, at: signed.at },
    planning: !run.ended && (run.planRequest !== null || !survey),
    setupAgent: describeSetupAgent(run),
    isBare: survey !== null && isBare(run),
    overruled: [...new Set(survey?.kept?.overruled.map(({ key }) => key))],
    settingsToCommit: settingsToCommit(run),
    settingsIssue: run.settingsCommits.at(-1)?.issue ?? null,
    validations,
  };
}
