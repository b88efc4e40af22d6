import type { Actor } from "../actor";
import type { Chat } from "../chat/chat";
import type { Contract, PlanDraft } from "../contract";
import type { Defect, Review, Triage } from "../finding";
import type { Trial } from "../library/comparison";
import type { ProjectSettings } from "../project-settings";
import type { Readiness } from "../readiness/readiness";
import type { RepoSettings } from "../repo-settings";
import type { TokenUsage } from "../usage";
import type { Proof, TestNames } from "../validation";
import type { ForgeState } from "./forge-state";
import type { Aside, Note } from "./library-state";
import type { Task } from "./task";

/** Blobs of test results, by gate. */
export type TestBlobs = Record<string, string>;

export interface Remark {
  by: Actor;
  text: string;
  at: number;
}

export interface Survey {
  defaultBranch: string;
  base: string;
  settings: RepoSettings;
  /** The gates were proposed from the repository's files, not declared in `millwright.yml`. */
  proposed: boolean;
  hasCode: boolean;
  /** The governance documents that exist. */
  governance: string[];
}

/** What the gates showed on the run's base. */
export interface Baseline {
  alreadyRed: TestNames;
  dropped: { gate: string; reason: string }[];
  problems: { gate: string | null; kind: "cannot-run" | "no-tests" | "red"; message: string }[];
  tests: TestBlobs;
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

export interface Plan {
  version: number;
  draft: PlanDraft;
  /** Null for the planner. */
  author: Actor | null;
  at: number;
  /** How often the planner has revised it for the plan reviewer. */
  revisions: number;
  analysis: { schedule: Schedule; warnings: string[] } | null;
  review: Defect[] | null;
  /** Of the gates that the plan itself supplies. */
  baseline: Baseline | null;
  discarded: boolean;
}

/** Another issue's commit that some work contains. */
export interface Ingredient {
  key: string;
  commit: string;
}

/** Where an attempt starts: the integration head of that moment, and the unmerged commits laid on it. */
export interface Footing {
  onto: string;
  ontoTests: TestBlobs;
  builtOn: Ingredient[];
}

export interface Submission extends Footing {
  base: string;
  commit: string;
  files: string[];
  summary: string;
  output?: unknown;
}

export interface Checks {
  red: { gate: string; failure: string; tests: string[] }[];
  /** The same gates are red on the base that other issues' commits make together. */
  inherited: boolean;
  tests: TestBlobs;
  proof: Proof;
}

export interface Failure {
  cause: "contract" | "gate" | "review" | "train" | "conflict" | "person";
  /** Verbatim. */
  text: string;
  gates: string[];
  /** Equal for identical failures. */
  signature: string;
  /** False where the fault is not the coder's. */
  counted: boolean;
}

export interface Attempt {
  number: number;
  startedAt: number;
  endedAt: number | null;
  footing: Footing;
  feedback: string[];
  stronger: boolean;
  /** The branch at the origin on which a person mended the issue, in place of a coder. */
  mendedOn: string | null;
  /** `start` is `base` with the issue's earlier work on it, conflict markers and all. */
  prepared: { base: string; start: string; conflicts: string[] } | null;
  checkpoint: string | null;
  submission: Submission | null;
  /** Goes up each time that the gates must run again on this attempt. */
  revision: number;
  freshGates: string[];
  checks: Checks | null;
  review: { criteria: Review["criteria"] } | null;
  failure: Failure | null;
  merged: boolean;
  tokens: number;
}

export interface Block {
  limit: "attempts" | "identical-failures" | "gate-fixes" | "gave-up" | "no-verdict" | "mend" | "s1";
  reason: string;
}

export interface Spending {
  tokens: number;
  /** Of the calls whose price is known. */
  usd: number;
  unpricedCalls: number;
}

export type IssueStatus = "waiting" | "coding" | "judging" | "accepted" | "merged" | "dropped";

export interface Issue {
  contract: Contract;
  status: IssueStatus;
  after: string[];
  chain: number;
  /** Files that the coder asked for and was given. */
  granted: string[];
  attempts: Attempt[];
  /** Bail-out limits count the attempts from this index; unblocking moves it. */
  limitsFrom: number;
  /** The latest submission that passed the contract checks: what dependents build on and the train takes. */
  offer: (Submission & { attempt: number; merged: boolean }) | null;
  /** The coder's latest unmerged work, in whatever state. The next attempt starts from it. */
  kept: { base: string; commit: string } | null;
  /** What the next attempt must address, besides open findings. */
  pending: string[];
  mendedOn: string | null;
  findings: string[];
  block: Block | null;
  paused: boolean;
  /** The tester's work so far. */
  heldOutDraft: string | null;
  heldOut: { commit: string; paths: string[] } | null;
  /** Set on an issue that the factory added to settle a merge of the default branch. */
  upstream: string | null;
  messages: Remark[];
  comments: Remark[];
  notes?: Note[];
  spending: Spending;
}

export type FindingStatus =
  | "unverified"
  | "open"
  /** The judges reached no majority. */
  | "disputed"
  | "refuted"
  | "sent-back"
  | "fixed"
  /** The code that it was raised on has been replaced or dropped, and is judged afresh. */
  | "superseded"
  | "waived"
  | "dismissed";

export interface Vote {
  /** Null for the verifier. */
  judge: string | null;
  /** False in shadow mode. */
  counts: boolean;
  /** Null until it is cast. */
  verdict: "confirmed" | "refuted" | "abstained" | null;
  evidence: string;
}

export interface Finding extends Defect {
  id: string;
  at: number;
  source: "contract" | "checks" | "review" | "last-review" | "train";
  /** The issue whose attempt it was raised on; null for the whole. */
  raisedOn: string | null;
  /** The issue that must mend it; null where a person must say. */
  issue: string | null;
  commit: string;
  /** A hash of the code that it points at: its lines, or its whole file. */
  anchor: string | null;
  status: FindingStatus;
  votes: Vote[];
  /** The waiver or dismissal. `repeats` names the finding that it was first given for. */
  ruling: (Remark & { commit: string; repeats?: string }) | null;
}

export interface Train {
  number: number;
  onto: string;
  members: Ingredient[];
  /** The default branch's commit, on a train that only merges it in. */
  upstream: string | null;
  freshGates: string[];
  /** The run's generation, if no issue was still to be submitted when this train left. */
  finalFor: number | null;
  composed: { commit: string; relocked: boolean } | null;
  result: { red: Checks["red"]; tests: TestBlobs } | null;
}

export interface Integration {
  head: string;
  /** The latest commit of the default branch that `head` contains. */
  base: string;
  tests: TestBlobs;
  /** The train that tested `head`; null while nothing has merged. */
  train: number | null;
  published: string | null;
}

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

export interface Reservation {
  id: string;
  work: string;
  token: string;
  role: string;
  issue: string | null;
  model: string;
  at: number;
  inputTokens: number;
  outputTokens: number;
  usd: number | null;
}

export interface BudgetAlert {
  budget: string;
  name: string;
  unit: "tokens" | "usd";
  limit: number;
  issue: string | null;
  role: string | null;
  spent: boolean;
}

export interface Meter {
  total: Spending;
  usage: TokenUsage;
  estimatedCalls: number;
  roles: Record<string, Spending>;
  /** Tokens of reviews that were overtaken before they ended. */
  abandoned: number;
  reservations: Record<string, Reservation>;
  raised: Record<string, number>;
  alerts: Record<string, BudgetAlert>;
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
  suspects: Ingredient[];
  /** A commit of the default branch that is still to be merged in. */
  upstream: string | null;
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
