import { type EditedFile, textsOf } from "@/server/core/changes/edited-file";
import { newDependencies } from "@/server/core/changes/new-dependencies";
import { isLockfile } from "@/server/core/ecosystems/manifests";
import { isCodePath, isTestPath } from "@/server/core/ecosystems/sources";
import { isTestGate } from "@/server/core/gates/commands/find-runners";
import { listOf } from "@/server/core/gates/judging/judge-run";
import { addedLinesOf, measureCoverage } from "@/server/core/gates/proofs/measure-coverage";
import type { Proof } from "@/server/core/gates/validation";
import { readOutlines } from "@/workers/syntax/read-outlines";
import { allOf } from "./all-of";
import type { ChangeCheck, LoadedChange, TestGate } from "./attempt";
import { proveRed } from "./prove-red";
import type { FinishedGate } from "./run-gate";

/** A gate that has been started on the change's commit. */
export type StartedGate = TestGate & { isSkipped?: boolean };

export async function loadChange<Change extends ChangeCheck>(change: Change): Promise<Change & LoadedChange> {
  const files = await readEditedFiles(change);
  return { ...change, files, outlines: outlinesOf(files) };
}

export function testGatesOf(started: StartedGate[]): TestGate[] {
  return started.filter(({ command, isSkipped }) => isTestGate(command) && !isSkipped);
}

/** What can be shown of a change beside its gates: a test that is red without it, coverage and new dependencies. */
export async function proveChange(change: LoadedChange, started: StartedGate[], needsRedTest: boolean): Promise<Proof> {
  const notNeeded = { red: { status: "not-needed" as const, tests: [] }, notChecked: [] };
  const [ran, proved] = await allOf([
    allOf(started.map(({ onCommit }) => onCommit)),
    needsRedTest ? proveRed(change, testGatesOf(started)) : notNeeded,
    change.outlines,
  ]);
  const { coverage, notChecked } = await coverageOf(change, ran);
  const aboutGates = ran.flatMap(({ task, result }) => {
    if (result.status === "skipped") return [`Gate "${result.gate}" was skipped. ${result.summary}`];
    const unnamed = result.status === "passed" && result.tests === null && isTestGate(task.command);
    return unnamed
      ? [`Gate "${result.gate}" names no tests, so a lost one would go unseen. Give it a \`report\`.`]
      : [];
  });
  return {
    red: proved.red,
    coverage,
    newDependencies: newDependencies(change.files),
    notChecked: [...aboutGates, ...proved.notChecked, ...notChecked],
  };
}

async function readEditedFiles({ host, base, commit, changes }: ChangeCheck): Promise<EditedFile[]> {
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

async function outlinesOf(files: EditedFile[]): LoadedChange["outlines"] {
  const before = await readOutlines(textsOf(files, "before"));
  return { before, after: await readOutlines(textsOf(files, "after")) };
}

async function coverageOf(
  { host, base, commit, files }: LoadedChange,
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
      notChecked: [
        "The coverage of the changed lines is unknown: the factory found no lcov, Cobertura or Clover file from a gate.",
      ],
    };
  const diff = await host.repository.diff(base, commit, { paths, context: 0 });
  const added = addedLinesOf(diff.text);
  const { coverage, unmeasured } = measureCoverage(added, reports);
  if (diff.cut) unmeasured.push(...paths.filter((path) => !added.has(path)));
  const notChecked = unmeasured.length > 0 ? [`The coverage of ${listOf(unmeasured)} is unknown.`] : [];
  return { coverage, notChecked };
}
