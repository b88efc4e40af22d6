import type { Proof, TestBlobs } from "@/server/core/gates/validation";
import type { Remark } from "@/server/core/team/actor";
import type { Spending } from "@/server/core/work/meter-state";
import type { FindingChange } from "../findings/state";
import type { Contract } from "../plan/contract";
import type { ReviewRecord } from "../reviews/state";

/** Another issue's commit that some work contains. */
export interface IssueCommit {
  key: string;
  commit: string;
}

/** Where an attempt starts: the integration head of that moment, with these unmerged commits applied to it. */
export interface AttemptBase {
  onto: string;
  ontoTests: TestBlobs;
  builtOn: IssueCommit[];
}

/** What a coder says of its work. No reviewer sees it. */
export interface CodersWord {
  summary: string;
  assumptions?: string[];
  notChecked?: string[];
  /** Earlier such statements, by any agent, that its work has made untrue. */
  outdated?: string[];
  output?: unknown;
}

export interface Submission extends AttemptBase, CodersWord {
  base: string;
  commit: string;
  files: string[];
}

export interface Checks {
  red: { gate: string; failure: string; tests: string[] }[];
  /** The same gates are red on the base that other issues' commits make together. */
  inherited: boolean;
  tests: TestBlobs;
  proof: Proof;
  /** The sentences of the proof's `notChecked` that a proof of the whole branch does not replace. */
  gaps?: string[];
  /** The findings of earlier checks that no longer stand once this code has merged. */
  settled?: FindingChange[];
}

export interface Failure {
  cause: "contract" | "gate" | "review" | "train" | "conflict" | "person";
  /** What failed, verbatim, as the coder is told it. */
  text: string;
  gates: string[];
  /** Equal for identical failures. */
  signature: string;
  /** False where the fault is not the coder's. */
  counted: boolean;
}

/** `start` is `base` with the issue's earlier work on it, conflict markers and all. */
export type Prepared = { base: string; start: string; conflicts: string[] };

export interface Attempt {
  number: number;
  startedAt: number;
  endedAt: number | null;
  attemptBase: AttemptBase;
  feedback: string[];
  stronger: boolean;
  /** The branch at the origin on which a person mended the issue, in place of a coder. */
  mendedOn: string | null;
  prepared: Prepared | null;
  checkpoint: string | null;
  submission: Submission | null;
  /** Goes up each time that the gates must run again on this attempt. */
  revision: number;
  freshGates: string[];
  checks: Checks | null;
  review: (ReviewRecord & { at: number }) | null;
  /** Its work was dropped, and the issue went back to what it had merged before. */
  isDropped?: true;
  /** The findings that were closed when it was accepted. */
  fixed?: string[];
  /** For each time that the coder was moved onto fixes, the issues that they were of. */
  fixesTaken?: string[][];
  failure: Failure | null;
  merged: boolean;
  tokens: number;
}

export interface Block {
  limit: "attempts" | "identical-failures" | "gate-fixes" | "gave-up" | "no-verdict" | "mend" | "s1";
  reason: string;
}

/** A researcher's or a designer's answer. */
export type AdviserNote = { role: "researcher" | "designer"; question: string; text: string };

export type IssueStatus = "waiting" | "coding" | "judging" | "accepted" | "merged" | "dropped";

export interface Issue {
  contract: Contract;
  status: IssueStatus;
  /** The issues that it waits for: its dependencies, and earlier ones with overlapping claims. */
  after: string[];
  /** The length of the longest chain of issues that starts with this one. */
  chain: number;
  /** Files that the coder asked for and was given. */
  granted: string[];
  attempts: Attempt[];
  /** Bail-out limits count the attempts from this index; unblocking moves it. */
  limitsFrom: number;
  /** The latest submission that passed the contract checks: what dependents build on and the train takes. */
  candidate: (Submission & { attempt: number; merged: boolean }) | null;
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
  /** `heard` counts the amendments that bore on the tests when they were written. */
  heldOut: { commit: string; paths: string[]; heard: number } | null;
  /** The commit of the default branch that the factory added this issue to merge in. Null once that has landed. */
  upstream: string | null;
  /** The issue has settled its merge of the default branch, so any further attempt is an ordinary one. */
  settledUpstream?: true;
  /** How many amendments there were when a plan last changed its contract. */
  heard?: number;
  /** It was opened for work that a person asked for, and is in no plan. */
  isUnplanned?: true;
  /** Who dropped its latest work, and why. */
  dropped: Remark | null;
  comments: Remark[];
  notes?: AdviserNote[];
  spending: Spending;
  /** The parts of its default budget in dollars: one for each role and model that has worked on it. */
  allowedUsd?: Record<string, number>;
}

export interface IssuesState {
  /** The keys of the issues, each after those that it waits for. */
  order: string[];
  issues: Record<string, Issue>;
  /** Goes up whenever the set of changes that the run would ship changes. */
  generation: number;
  /** The issues that have changed since the whole was last reviewed. Null before that, or where more has changed. */
  changedSinceReview: string[] | null;
  validationCount: number;
  quarantined: Record<string, Remark>;
  refusedHosts: string[];
}

export function emptyIssuesState(): IssuesState {
  return {
    order: [],
    issues: {},
    generation: 0,
    changedSinceReview: null,
    validationCount: 0,
    quarantined: {},
    refusedHosts: [],
  };
}
