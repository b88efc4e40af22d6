import type { TestBlobs } from "@/server/core/gates/validation";
import type { Checks, IssueCommit } from "../issues/state";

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

export interface TrainState {
  integration: Integration | null;
  train: Train | null;
  trainCount: number;
  /** Members of a red train among which the cause is being sought. */
  suspects: IssueCommit[];
  /** Gates that are to be run again on the integration head. */
  rerunGates: string[];
  lastReview: { generation: number; base: string; commit: string; done: boolean } | null;
}

export function emptyTrainState(): TrainState {
  return { integration: null, train: null, trainCount: 0, suspects: [], rerunGates: [], lastReview: null };
}
