import picomatch from "picomatch";
import type { FileChange } from "@/server/core/changes/file-change";
import { isLockfile, isManifest } from "@/server/core/ecosystems/manifests";
import type { GateCommand } from "@/server/core/gates/commands/find-runners";
import type { Expectations } from "@/server/core/gates/judging/excuse-failures";
import { judgeRun } from "@/server/core/gates/judging/judge-run";
import type { BaseFacts, TestNames } from "@/server/core/gates/validation";
import type { Gate } from "@/server/core/settings/repo-settings";
import { allOf } from "./all-of";
import type { GateHost, GateResult } from "./gate-host";
import { nothingToCheck } from "./gate-run";
import { type FinishedGate, finished, readCommands, runGate } from "./run-gate";

export interface TreeCheck {
  host: GateHost;
  commit: string;
  changes: FileChange[];
  /** By gate, the tests that must be present and pass, repeats included. */
  expected: TestNames;
  alreadyRed: TestNames;
  quarantined: string[];
  /** Of every issue in the tree. */
  retires: string[];
  onBase?: BaseFacts;
  /** Gates that run even if a pass is kept. */
  fresh?: string[];
}

/** Runs the gates side by side on a clean checkout, and records each. */
export async function checkTree(options: TreeCheck & { allGates: boolean }): Promise<GateResult[]> {
  const commands = await readCommands(options.host, options.commit);
  const ran = await allOf(commands.map((command) => checkGate(options, command)));
  return ran.map(({ result }) => result);
}

export async function checkGate(
  options: TreeCheck & { allGates: boolean },
  command: GateCommand,
): Promise<FinishedGate> {
  const { host, commit, changes } = options;
  const { gate } = command;
  const expectations = expectationsOf(options, gate);
  const only =
    gate.kind === "load" ? changes.filter(({ status }) => status !== "deleted").map(({ path }) => path) : undefined;
  const task = { command, commit, only };
  let ran: FinishedGate;
  if (options.allGates || isTouched(gate, changes)) {
    ran = await runGate({ host, task, purpose: "gate", expectations, fresh: options.fresh?.includes(gate.name) });
  } else {
    const run = nothingToCheck("The change touches none of its paths.");
    const judgement = judgeRun(run, expectations);
    const tree = await host.repository.treeOf(commit);
    ran = finished({ task, run, judgement, purpose: "gate", tree, cached: false, durationMs: 0 });
  }
  await host.record(ran.result);
  return ran;
}

export function expectationsOf(
  { expected, alreadyRed, quarantined, retires, onBase = {} }: TreeCheck,
  { name }: Gate,
): Expectations {
  const own = (names: TestNames): string[] => (Object.hasOwn(names, name) ? (names[name] as string[]) : []);
  return {
    expected: own(expected),
    alreadyRed: own(alreadyRed),
    quarantined,
    retires,
    knowsAll: Object.hasOwn(expected, name),
    ignoredSteps: onBase.ignoredSteps && own(onBase.ignoredSteps),
    onBase,
  };
}

/** The manifests at the root bear on every folder. */
export function isTouched({ paths }: Gate, changes: FileChange[]): boolean {
  if (!paths) return true;
  const matches = picomatch(
    paths.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]),
    { dot: true },
  );
  return changes.some(({ path }) => matches(path) || (!path.includes("/") && (isManifest(path) || isLockfile(path))));
}
