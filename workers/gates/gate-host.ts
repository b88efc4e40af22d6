import type { GateVerdict, TestResult } from "@/server/core/gates/validation";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Repository } from "@/workers/git/repository";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";

export interface GateResult extends GateVerdict {
  /** The last 1 MB of output. */
  log: string;
  tests: TestResult[] | null;
  screenshots: { name: string; base64: string }[];
}

/** All that gates know of storage, sandboxes and scheduling. */
export interface GateHost {
  readonly repository: Repository;
  readonly settings: RepoSettings;
  readonly signal: AbortSignal;
  /** A fresh, writable workspace. The caller closes it. */
  open(commit: string, settings: RepoSettings): Promise<Workspace>;
  /** Runs `task` when a gate slot is free. */
  inSlot<T>(task: () => Promise<T>): Promise<T>;
  /** Passes, by a key made of the tree, the gate and the environment. Values are JSON. */
  readonly passes: { get(key: string): Promise<unknown>; put(key: string, value: unknown): Promise<void> };
  record(result: GateResult): Promise<void>;
  /** The gate's workspace is ready, and its command begins. */
  onStart?(gate: string): void;
  onOutput(gate: string, text: string): void;
}
