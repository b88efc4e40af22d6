import type { FileChange } from "@/server/core/changes/file-change";
import type { TestFileCount } from "@/server/core/gates/reports/test-file-count";
import type { Proof, TestBlobs } from "@/server/core/gates/validation";
import type { Checks, IssueCommit } from "../issues/state";
import type { ReviewRecord } from "../reviews/state";

/** What a commit of the run's branch changes in the target branch. */
export interface BranchFacts {
  files: FileChange[];
  /** Null while issues are still to come. */
  proof: Proof | null;
  /** Counted with the proof. */
  testFiles?: TestFileCount;
}

export interface Train {
  number: number;
  onto: string;
  members: IssueCommit[];
  /** The default branch's commit, on a train that only merges it in, or carries the run's work over to it. */
  upstream: string | null;
  freshGates: string[];
  /** The run's generation, if no issue was still to be submitted when this train started. */
  finalFor: number | null;
  composed: { commit: string; relocked: boolean } | null;
  result: { red: Checks["red"]; tests: TestBlobs; branch?: BranchFacts } | null;
}

export interface Integration {
  head: string;
  /** The latest commit of the default branch that `head` contains. */
  base: string;
  tests: TestBlobs;
  /** The train that tested `head`; null while nothing has merged. */
  train: number | null;
  published: string | null;
  /** Unset while nothing has merged, and for a head that 0.1.0 tested. */
  branch?: BranchFacts;
}

export interface TrainState {
  integration: Integration | null;
  train: Train | null;
  trainCount: number;
  /** Members of a red train among which the cause is being sought. */
  suspects: IssueCommit[];
  /** Gates that are to be run again on the integration head. */
  rerunGates: string[];
  /** The head was tested while issues were still to come, and no train has set out since to prove it as a whole. */
  isProofDue: boolean;
  lastReview: {
    generation: number;
    base: string;
    commit: string;
    done: boolean;
    review?: ReviewRecord & { commit: string; at: number; hasLanded: boolean };
  } | null;
}

export function emptyTrainState(): TrainState {
  return {
    integration: null,
    train: null,
    trainCount: 0,
    suspects: [],
    rerunGates: [],
    isProofDue: false,
    lastReview: null,
  };
}
