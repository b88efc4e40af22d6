import type { EditedFile } from "@/server/core/changes/edited-file";
import { holdsTests } from "@/server/core/ecosystems/sources";
import { filesFor, type GateCommand } from "@/server/core/gates/commands/find-runners";
import { NO_EXPECTATIONS } from "@/server/core/gates/judging/judge-run";
import type { GateVerdict } from "@/server/core/gates/validation";
import type { Contract } from "@/server/core/run/plan/contract";
import type { EditedOutlines } from "@/server/core/syntax/outline";
import type { TreeCheck } from "./check-tree";
import type { GateTask } from "./open-gate";
import { type FinishedGate, runGate } from "./run-gate";

/** A change from `base` to the tree's commit. */
export interface ChangeCheck extends TreeCheck {
  base: string;
}

export interface AttemptCheck extends ChangeCheck {
  contract: Contract;
  /** False where the attempt needs no red test of its own, whatever its kind. */
  needsRedTest?: boolean;
  /** For a rework, the whole branch: the old tests that count are then the target branch's. */
  target?: Pick<ChangeCheck, "base" | "changes">;
  /** The tester's files: `paths` as they are in `commit`. */
  heldOut?: { commit: string; paths: string[] };
}

/** A change, with the files that it edits read for the proofs. */
export interface LoadedChange extends ChangeCheck, Pick<AttemptCheck, "heldOut"> {
  files: EditedFile[];
  /** Of the edited files. They are parsed while the gates run. */
  outlines: Promise<EditedOutlines>;
}

/** A test gate that the change touches, and its run on the commit, still under way. */
export interface TestGate {
  command: GateCommand;
  onCommit: Promise<FinishedGate>;
}

/** The files of tests that the gate would run. Undefined where its runner is unknown, and it can only run whole. */
export function narrow({ invocations, folder }: GateCommand, texts: [string, string][]): string[] | undefined {
  if (invocations.length === 0) return undefined;
  const paths = texts.filter(([path, text]) => holdsTests(path, text)).map(([path]) => path);
  return paths.filter((path) => invocations.some((invocation) => filesFor(invocation, folder, [path]).length > 0));
}

/** A run that only informs a proof. */
export function runOnce(
  { host }: LoadedChange,
  purpose: GateVerdict["purpose"],
  task: GateTask,
): Promise<FinishedGate> {
  return runGate({ host, task, purpose, expectations: NO_EXPECTATIONS, once: true });
}
