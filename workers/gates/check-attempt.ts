import picomatch from "picomatch";
import { type EditedFile, textsOf } from "@/server/core/changes/edited-file";
import { newDependencies } from "@/server/core/changes/new-dependencies";
import { isLockfile, isManifestOrLockfile } from "@/server/core/ecosystems/manifests";
import { isCodePath, isTestPath } from "@/server/core/ecosystems/sources";
import { findRunners, type GateCommand, isTestGate, manifestPathOf } from "@/server/core/gates/commands/find-runners";
import { judgeRun, listOf, NO_EXPECTATIONS } from "@/server/core/gates/judging/judge-run";
import { addedLinesOf, measureCoverage } from "@/server/core/gates/proofs/measure-coverage";
import { runnerChanges } from "@/server/core/gates/proofs/runner-changes";
import { testFilesOf } from "@/server/core/gates/proofs/test-edits";
import { weakenedTests } from "@/server/core/gates/proofs/weakened-tests";
import { namesWith } from "@/server/core/gates/reports/test-names";
import type { Proof } from "@/server/core/gates/validation";
import type { Defect } from "@/server/core/run/findings/defect";
import { isSettingsFile } from "@/server/core/settings/repo-settings";
import { readOutlines } from "@/workers/syntax/read-outlines";
import { allOf } from "./all-of";
import type { AttemptCheck, LoadedAttempt } from "./attempt";
import { checkSettings } from "./check-settings";
import { checkGate } from "./check-tree";
import type { GateResult } from "./gate-host";
import { nothingToCheck } from "./open-gate";
import { proveRed } from "./prove-red";
import { type FinishedGate, finished, readCommands } from "./run-gate";
import { runHeldOut } from "./run-held-out";
import { runOldTests } from "./run-old-tests";

/** The gates on an attempt's commit and, side by side with them, all that can be proved about its tests. */
export async function checkAttempt(
  options: AttemptCheck,
): Promise<{ gates: GateResult[]; defects: Defect[]; proof: Proof }> {
  const { host, commit, changes } = options;
  const [commands, files] = await Promise.all([readCommands(host, commit), readEditedFiles(options)]);
  const attempt: LoadedAttempt = { ...options, files, outlines: outlinesOf(files) };
  const started = commands.map((command) => ({
    command,
    onCommit: isTouched(command, options) ? checkGate(options, command) : skipGate(options, command),
  }));
  const testGates = started.filter(({ command }) => isTestGate(command) && isTouched(command, options));
  const [ran, proved, old, heldOut, runner, settings, outlines] = await allOf([
    allOf(started.map(({ onCommit }) => onCommit)),
    proveRed(attempt, testGates),
    allOf(testGates.map((gate) => runOldTests(attempt, gate))),
    runHeldOut(attempt, commands.filter(isTestGate)),
    findRunnerChanges(attempt, commands),
    changes.some(({ path }) => isSettingsFile(path)) ? checkSettings(options, [options.base]) : [],
    attempt.outlines,
  ]);
  const measured = await coverageOf(attempt, ran);

  const changed = old.flatMap(({ defects }) => defects);
  const names = ran.flatMap(({ result }) => namesWith(result.tests, "passed"));
  const weakened = changed.length > 0 ? [] : weakenedTests({ files, outlines, names, retires: options.retires });

  const notChecked = [
    ...ran.flatMap(({ task, result }) => {
      if (result.status === "skipped") return [`Gate "${result.gate}" was skipped. ${result.summary}`];
      const unnamed = result.status === "passed" && result.tests === null && isTestGate(task.command);
      return unnamed
        ? [`Gate "${result.gate}" names no tests, so a lost one would go unseen. Give it a \`report\`.`]
        : [];
    }),
    ...proved.notChecked,
    ...old.flatMap((each) => each.notChecked),
    ...measured.notChecked,
  ];
  const unread = testFilesOf(outlines).after.flatMap(({ path, isUnread }) => (isUnread ? [path] : []));
  if (unread.length > 0) notChecked.push(`${listOf(unread)} could not be parsed, so an emptied test would go unseen.`);
  if (options.heldOut && heldOut.every(({ status }) => status === "skipped"))
    notChecked.push("No gate ran the held-out tests.");
  return {
    gates: [...ran.map(({ result }) => result), ...heldOut, ...settings],
    defects: [...runner, ...changed, ...weakened],
    proof: { red: proved.red, coverage: measured.coverage, newDependencies: newDependencies(files), notChecked },
  };
}

/** The manifests at the root bear on every folder. */
function isTouched({ gate: { paths } }: GateCommand, { changes }: AttemptCheck): boolean {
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

async function readEditedFiles({ host, base, commit, changes }: AttemptCheck): Promise<EditedFile[]> {
  // Lockfiles and binary files are large, and no rule reads them.
  const readable = changes.filter(({ path, added, removed }) => added + removed > 0 && !isLockfile(path));
  const read = (from: string, absent: string): Promise<Map<string, string>> => {
    const paths = readable.filter(({ status }) => status !== absent).map(({ path }) => path);
    return host.repository.readTexts(from, paths);
  };
  const [before, after] = await Promise.all([read(base, "added"), read(commit, "deleted")]);
  return changes.map(({ path, status }) => ({
    path,
    before: status === "added" ? undefined : (before.get(path) ?? ""),
    after: status === "deleted" ? undefined : (after.get(path) ?? ""),
  }));
}

async function outlinesOf(files: EditedFile[]): LoadedAttempt["outlines"] {
  const before = await readOutlines(textsOf(files, "before"));
  return { before, after: await readOutlines(textsOf(files, "after")) };
}

async function findRunnerChanges(
  { host, base, contract, files }: LoadedAttempt,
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

async function coverageOf(
  { host, base, commit, files }: LoadedAttempt,
  ran: FinishedGate[],
): Promise<Pick<Proof, "coverage" | "notChecked">> {
  const paths = files
    .filter(({ path, after }) => after && isCodePath(path) && !isTestPath(path))
    .map(({ path }) => path);
  const reports = ran.map(({ run }) => run.coverage).filter((report) => report !== undefined);
  if (paths.length === 0) return { coverage: null, notChecked: [] };
  if (reports.length === 0)
    return {
      coverage: null,
      notChecked: ["Coverage was not measured: no gate wrote a readable lcov or Cobertura file."],
    };
  const diff = await host.repository.diff(base, commit, { paths, context: 0 });
  const added = addedLinesOf(diff.text);
  const { coverage, unmeasured } = measureCoverage(added, reports);
  if (diff.cut) unmeasured.push(...paths.filter((path) => !added.has(path)));
  const notChecked = unmeasured.length > 0 ? [`Coverage was not measured for ${listOf(unmeasured)}.`] : [];
  return { coverage, notChecked };
}
