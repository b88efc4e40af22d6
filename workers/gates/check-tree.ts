import type { FileChange } from "@/server/core/changes/file-change";
import type { GateCommand } from "@/server/core/gates/commands/find-runners";
import type { Expectations } from "@/server/core/gates/judging/excuse-failures";
import { NO_EXPECTATIONS } from "@/server/core/gates/judging/judge-run";
import { knownErrorsOf } from "@/server/core/gates/judging/known-errors";
import type { BaseFacts, RedCheck, TestNames } from "@/server/core/gates/validation";
import type { Gate } from "@/server/core/settings/repo-settings";
import { allOf } from "./all-of";
import type { GateHost, GateResult } from "./gate-host";
import { type FinishedGate, readCommands, runGate } from "./run-gate";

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
export async function checkTree(check: TreeCheck): Promise<GateResult[]> {
  const commands = await readCommands(check.host, check.commit);
  return (await allOf(commands.map((command) => checkGate(check, command)))).map(({ result }) => result);
}

export async function checkGate(check: TreeCheck, command: GateCommand): Promise<FinishedGate> {
  const { host, commit, changes, fresh } = check;
  const { gate } = command;
  const present = changes.filter(({ status }) => status !== "deleted").map(({ path }) => path);
  const task = { command, commit, only: gate.kind === "load" ? present : undefined };
  const redAt = check.onBase?.redChecks?.find((red) => red.gate === gate.name)?.commit;
  const since = redAt ? await host.repository.changes(redAt, commit) : [];
  const deleted = since.filter(({ status }) => status === "deleted").map(({ path }) => path);
  const expectations = { ...expectationsOf(check, gate), deleted };
  const ran = await runGate({ host, task, purpose: "gate", expectations, fresh: fresh?.includes(gate.name) });
  await host.record(ran.result);
  return ran;
}

/** The errors of the same gates on another commit of the target branch. A gate that cannot list them there keeps its own. */
export async function redChecksOn(host: GateHost, commit: string, redChecks: RedCheck[]): Promise<RedCheck[]> {
  const commands = await readCommands(host, commit);
  return allOf(
    redChecks.map(async (red) => {
      const command = commands.find(({ gate }) => gate.name === red.gate);
      if (!command || red.commit === commit) return red;
      const { run, result } = await runGate({
        host: { ...host, onOutput: () => {} },
        task: { command, commit },
        purpose: "gate",
        expectations: { ...NO_EXPECTATIONS, knownErrors: red.errors, excusesAnyError: true },
      });
      return result.status === "passed" ? { gate: red.gate, errors: knownErrorsOf(run.errors ?? []), commit } : red;
    }),
  );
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
    knownErrors: onBase.redChecks?.find(({ gate }) => gate === name)?.errors,
    ignoredSteps: onBase.ignoredSteps && own(onBase.ignoredSteps),
    onBase,
  };
}
