import type { ProjectSettings } from "@/server/core/settings/project-settings";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Actor, Remark } from "@/server/core/team/actor";
import type { Meter, Spending } from "@/server/core/work/meter-state";
import type { Chat } from "../chat/chat";
import type { Trial } from "../library/comparison";
import type { Readiness } from "../readiness/readiness";
import type { Triage } from "./findings/defect";
import type { Finding } from "./findings/state";
import type { Issue, IssueCommit } from "./issues/state";
import type { Aside } from "./library-state";
import type { Baseline, Plan, Survey } from "./plan/state";
import type { ForgeState } from "./shipping/forge-state";
import type { Task } from "./task";
import type { Integration, Rewrite, Train } from "./train/state";

export interface Work {
  id: string;
  task: Task;
  priority: number;
  requestedAt: number;
  startedAt: number | null;
  lease: { token: string; worker: string; at: number } | null;
  /** Faults in a row, with the latest one's reason and the time of the next try. */
  delay: { faults: number; reason: string; until: number } | null;
  model: string | null;
  spending: Spending;
}

export interface Need {
  /** Unique in the run. */
  key: string;
  kind:
    | "sign"
    | "question"
    | "blocked"
    | "finding"
    | "waivers"
    | "budget"
    | "alarm"
    | "stuck"
    | "paused"
    | "halted"
    | "forge"
    | "merge";
  issue: string | null;
  /** The finding, budget, work key, plan version or commit that it is about. */
  subject: string | null;
  title: string;
  detail: string;
}

export type RunStatus =
  | "planning"
  | "building"
  | "paused"
  | "needs-human"
  | "ready"
  | "merging"
  | "merged"
  | "cancelled"
  | "failed"
  | "compared";

export interface Run {
  id: string;
  projectId: string;
  title: string;
  brief: string;
  branch: string;
  filedBy: Actor;
  filedAt: number;
  updatedAt: number;
  policy: ProjectSettings;
  /** Sign the first plan in the filer's name, if nothing speaks against it. */
  autoSign: boolean;
  trial?: Trial;
  aside?: Aside;
  chat?: Chat;
  status: RunStatus;
  paused: boolean;
  /** A fault that only a person can mend, such as a wrong key. */
  halt: string | null;
  ended: { how: "merged" | "cancelled" | "compared"; at: number } | null;
  readyAt: number | null;

  survey: Survey | null;
  baseline: Baseline | null;
  readiness: Readiness | null;
  triage: Triage | null;
  answers: { question: string; answer: string }[];
  plans: Plan[];
  planRequest: { number: number; feedback: string[]; revisions: number } | null;
  planRequests: number;
  planTalk: (Remark & { version: number })[];
  signed: { version: number; by: Actor; at: number; settings: RepoSettings; baseline: Baseline } | null;

  order: string[];
  issues: Record<string, Issue>;
  findings: Record<string, Finding>;
  findingCount: number;
  validationCount: number;
  quarantined: Record<string, Remark>;
  refusedHosts: string[];

  /** Goes up whenever the set of changes that the run would ship changes. */
  generation: number;
  integration: Integration | null;
  train: Train | null;
  trainCount: number;
  /** Members of a red train among which the cause is being sought. */
  suspects: IssueCommit[];
  /** A commit of the default branch that is still to be merged in. */
  upstream: string | null;
  rewrites?: Rewrite[];
  /** What had merged before a rewrite, until it is on the new history. Nothing else starts or merges meanwhile. */
  workToCarry?: { base: string; head: string };
  /** The branch that a person was offered in place of a deleted default branch. */
  successor?: string | null;
  /** Gates that a person asked to have run again on the integration head. */
  rerunGates: string[];
  lastReview: { generation: number; base: string; commit: string; done: boolean } | null;
  approvals: { by: Actor; at: number; commit: string }[];
  /** Why the default branch could not be moved, and the command that does it by hand. */
  manualMerge: { reason: string; command: string } | null;
  /** What the branch changes in all. It is measured only for a policy that may merge it. */
  size: { commit: string; lines: number; files: string[]; selfReviewed: boolean } | null;
  forge: ForgeState;

  /** Open work, by its task's key. */
  work: Record<string, Work>;
  workCount: number;
  /** Tasks whose agent gave no verdict, by key. `retries` counts how often a person sent each on. */
  stuck: Record<string, { reason: string; issue: string | null }>;
  retries: Record<string, number>;
  meter: Meter;
  inbox: Record<string, Need & { at: number; assignee: Actor | null }>;
}
