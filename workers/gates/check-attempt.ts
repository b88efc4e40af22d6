import picomatch from "picomatch";
import { isManifestOrLockfile } from "@/server/core/ecosystems/manifests";
import { isCodePath } from "@/server/core/ecosystems/sources";
import { findRunners, type GateCommand, isTestGate, manifestPathOf } from "@/server/core/gates/commands/find-runners";
import { judgeRun, listOf, NO_EXPECTATIONS } from "@/server/core/gates/judging/judge-run";
import { runnerChanges } from "@/server/core/gates/proofs/runner-changes";
import { testFilesOf } from "@/server/core/gates/proofs/test-edits";
import { weakenedTests } from "@/server/core/gates/proofs/weakened-tests";
import { namesWith } from "@/server/core/gates/reports/test-names";
import type { Proof } from "@/server/core/gates/validation";
import type { Defect } from "@/server/core/run/findings/defect";
import { changesBehaviour } from "@/server/core/run/lookup";
import { isSettingsFile } from "@/server/core/settings/repo-settings";
import { allOf } from "./all-of";
import type { AttemptCheck, LoadedChange } from "./attempt";
import { checkSettings } from "./check-settings";
import { checkGate } from "./check-tree";
import type { GateResult } from "./gate-host";
import { nothingToCheck } from "./open-gate";
import { loadChange, proveChange, testGatesOf } from "./prove-change";
import { type FinishedGate, finished, readCommands } from "./run-gate";
import { runHeldOut } from "./run-held-out";
import { runOldTests } from "./run-old-tests";

/** The gates on an attempt's commit and, side by side with them, all that can be proved about its tests. */
export async function checkAttempt(
  options: AttemptCheck,
): Promise<{ gates: GateResult[]; defects: Defect[]; proof: Proof; gaps: string[] }> {
  const { host, commit, changes, target, contract, needsRedTest = true } = options;
  const [commands, attempt, branch] = await Promise.all([
    readCommands(host, commit),
    loadChange(options),
    target && loadChange({ ...options, ...target }),
  ]);
  const compared = branch ?? attempt;
  const started = commands.map((command) => {
    const isSkipped = !isTouched(command, compared);
    return { command, isSkipped, onCommit: isSkipped ? skipGate(options, command) : checkGate(options, command) };
  });
  const [ran, proof, old, heldOut, runner, settings, outlines] = await allOf([
    allOf(started.map(({ onCommit }) => onCommit)),
    proveChange(attempt, started, needsRedTest && changesBehaviour(contract)),
    allOf(testGatesOf(started).map((gate) => runOldTests(compared, gate))),
    runHeldOut(attempt, commands.filter(isTestGate)),
    findRunnerChanges(attempt, commands),
    changes.some(({ path }) => isSettingsFile(path)) ? checkSettings(options, [options.base]) : [],
    compared.outlines,
  ]);

  const changed = old.flatMap(({ defects }) => defects);
  const names = ran.flatMap(({ result }) => namesWith(result.tests, "passed"));
  const { files, retires } = compared;
  const weakened = changed.length > 0 ? [] : weakenedTests({ files, outlines, names, retires });

  const gaps = old.flatMap((each) => each.notChecked);
  const unread = testFilesOf(outlines).after.flatMap(({ path, isUnread }) => (isUnread ? [path] : []));
  if (unread.length > 0) gaps.push(`${listOf(unread)} could not be parsed, so an emptied test would go unseen.`);
  if (options.heldOut && heldOut.every(({ status }) => status === "skipped"))
    gaps.push("No gate ran the held-out tests.");
  return {
    gates: [...ran.map(({ result }) => result), ...heldOut, ...settings],
    defects: [...runner, ...changed, ...weakened],
    proof: { ...proof, notChecked: [...proof.notChecked, ...gaps] },
    gaps,
  };
}

/** The manifests at the root bear on every folder. */
function isTouched({ gate: { paths } }: GateCommand, { changes }: LoadedChange): boolean {
  if (!paths) return true;
  const globs = paths.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]);
  const matches = picomatch(globs, { dot: true });
  return changes.some(({ path }) => matches(path) || (!path.includes("/") && isManifestOrLockfile(path)));
}

async function skipGate({ host, commit }: AttemptCheck, command: GateCommand): Promise<FinishedGate> {
  const run = nothingToCheck("The change touches none of its paths.");
  const tree = await host.repository.treeOf(commit);
  const judgement = judgeRun(run, NO_EXPECTATIONS);
  const skipped = finished({ command, commit }, run, {
    purpose: "gate",
    tree,
    cached: false,
    durationMs: 0,
    ...judgement,
  });
  await host.record(skipped.result);
  return skipped;
}

async function findRunnerChanges(
  { host, base, contract, files }: AttemptCheck & LoadedChange,
  commands: GateCommand[],
): Promise<Defect[]> {
  const before = commands.flatMap(({ gate }) => {
    const manifest = files.find(({ path }) => path === manifestPathOf(gate));
    return manifest ? [findRunners(gate, manifest.before ?? null)] : [];
  });
  const defects = runnerChanges({ contract, files, commands: [...commands, ...before] });
  // A repository's first code brings its runner with it.
  return defects.length > 0 && (await host.repository.listFiles(base)).some(isCodePath) ? defects : [];
}
