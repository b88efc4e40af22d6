import type { Cause } from "@/server/core/check/cause";
import type { UngatedCheck } from "@/server/core/ci/ungated-check";
import type { TestFileCount } from "@/server/core/gates/reports/test-file-count";
import type { BaseFacts, TestBlobs, TestNames } from "@/server/core/gates/validation";
import type { Readiness } from "@/server/core/readiness/readiness";
import type { InFile, KeptSettings, SignedChange } from "@/server/core/settings/kept-settings";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { SettingsChange } from "@/server/core/settings/settings-change";
import type { Actor } from "@/server/core/team/actor";
import type { Defect } from "../findings/defect";
import type { Triage } from "./brief";
import type { PlanDraft } from "./contract";
import type { ExpectedCost } from "./describe-cost";

export interface Survey {
  defaultBranch: string;
  base: string;
  /** The repository's, under what the project has kept from earlier signatures. */
  settings: RepoSettings;
  /** Runs that 0.1.0 began have neither this nor `kept`. */
  inFile?: InFile;
  kept?: KeptSettings;
  /** The gates were proposed from the repository's files, not declared in `millwright.yml`. */
  proposed: boolean;
  hasCode: boolean;
  /** It has tests, and no gate could be proposed for them. Runs that an earlier release began lack this. */
  lacksGates?: boolean;
  /** `millwright.yml` itself sets the run's dollars. */
  declaresRunUsd: boolean;
  /** The checks of the project's CI that none of its gates runs. */
  ungated?: UngatedCheck[];
  /** The governance documents that exist. */
  governance: string[];
}

/** What the gates showed on the run's base. */
export interface Baseline extends BaseFacts {
  alreadyRed: TestNames;
  /** Proposed gates that cannot judge anything, and are to be left out of the plan's settings. */
  dropped: { gate: string; reason: string }[];
  problems: { gate: string | null; kind: "cannot-run" | "no-tests" | "red"; message: string; cause?: Cause }[];
  tests: TestBlobs;
  testFiles?: TestFileCount;
  /** How many named tests passed, in all gates. */
  passedTests?: number;
  /** The number of the last validation of this trial. */
  lastValidation?: number;
  /** What the plan's own preview printed, if it did not start. */
  previewFailure?: string;
}

/** What one change to the project's settings, by the set-up agent, showed on the base. */
export interface SetupTrial {
  change: SettingsChange;
  baseline: Baseline;
  /** Why it cannot be offered. */
  refusals: string[];
  /** Why only a person may sign it. */
  doubts: string[];
}

export type SetupOutcome = { reason: string } & (
  | {
      how: "mended";
      /** The index of the trial that it submitted. */
      trial: number;
      /** How many versions of the plan there were by then. */
      plans: number;
    }
  | { how: "gave-up" | "stopped"; hosts: string[] }
);

export interface SetupWork {
  trials: SetupTrial[];
  wasSentBack: boolean;
  /** Null while the agent works. */
  outcome: SetupOutcome | null;
}

export interface Schedule {
  /** Every issue after those that it waits for. */
  order: string[];
  /** Dependencies, and earlier issues with overlapping claims. */
  after: Record<string, string[]>;
  /** The length of the longest chain that starts at each issue. */
  chain: Record<string, number>;
  criticalPath: string[];
}

export interface Analysis {
  schedule: Schedule;
  warnings: string[];
  /** As it was worked out then, with the run's budget at the time. */
  expected?: { cost: ExpectedCost; budgetUsd?: number };
}

export interface Plan {
  version: number;
  draft: PlanDraft;
  /** Null where the planner wrote it. */
  author: Actor | null;
  at: number;
  /** How often the planner has revised it for the plan reviewer. */
  revisions: number;
  analysis: Analysis | null;
  review: Defect[] | null;
  /** What its settings showed on the base, where they differ from the project's. */
  baseline: Baseline | null;
  discarded: boolean;
  wasSigned?: true;
  /** It is from 0.1.0, where a draft's set-up and gates counted only in a repository without gates. */
  onlyFillsGaps?: true;
}

export interface PlanState {
  survey: Survey | null;
  baseline: Baseline | null;
  /** Only where the proposed settings failed on the base. */
  setupAgent?: SetupWork;
  /** How often it has been called: again after an admin has allowed a host. */
  setupRounds?: number;
  readiness: Readiness | null;
  triage: Triage | null;
  plans: Plan[];
  planRequest: { number: number; feedback: string[]; revisions: number } | null;
  planRequests: number;
  signed: {
    version: number;
    by: Actor;
    at: number;
    settings: RepoSettings;
    baseline: Baseline;
    keeps?: SignedChange;
  } | null;
  /** The issues that write signed settings to `millwright.yml`. */
  settingsCommits: { issue: string; change: SettingsChange }[];
}

export function emptyPlanState(): PlanState {
  return {
    survey: null,
    baseline: null,
    readiness: null,
    triage: null,
    plans: [],
    planRequest: null,
    planRequests: 0,
    signed: null,
    settingsCommits: [],
  };
}
