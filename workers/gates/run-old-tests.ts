import { textsOf } from "@/server/core/changes/edited-file";
import { looksLike } from "@/server/core/ecosystems";
import { within } from "@/server/core/ecosystems/paths";
import { isTestPath, sourceOf, supportsTests } from "@/server/core/ecosystems/sources";
import { missingFrom } from "@/server/core/gates/judging/changing-names";
import { clip, listOf, NO_EXPECTATIONS } from "@/server/core/gates/judging/judge-run";
import {
  isUnedited,
  mayReachOtherTests,
  testFilesOf,
  titleOf,
  withOldInlineTests,
} from "@/server/core/gates/proofs/test-edits";
import { wholeUnitOf } from "@/server/core/gates/reports/report";
import { isParentOf, isRetired, namesWith, surplus } from "@/server/core/gates/reports/test-names";
import type { Defect } from "@/server/core/run/findings/defect";
import { type LoadedChange, narrow, runOnce, type TestGate } from "./attempt";
import { expectationsOf } from "./check-tree";
import type { GateResult } from "./gate-host";
import type { GateTask } from "./open-gate";
import { type FinishedGate, runGate } from "./run-gate";

const MAX_DEFECTS = 20;
const NOTHING = { defects: [], notChecked: [] };

/** Runs the base's tests against the commit's code, where the change edits them or could have tampered with them. */
export async function runOldTests(
  attempt: LoadedChange,
  gate: TestGate,
): Promise<{ defects: Defect[]; notChecked: string[] }> {
  const { host, base } = attempt;
  const task = await taskOf(attempt, gate);
  if (!task) return NOTHING;
  const { retires, ...known } = expectationsOf(attempt, task.command.gate);
  const old = await runGate({
    host,
    task,
    purpose: "old-tests",
    expectations: { ...NO_EXPECTATIONS, quarantined: known.quarantined, retires },
  });
  await host.record(old.result);
  const onCommit = (await gate.onCommit).result;
  // A red gate sends the change back by itself.
  if (onCommit.failure !== null) return NOTHING;
  const lost = await lostSinceBase(attempt, old, onCommit);
  if (lost.length > 0) {
    const summary = `These tests of the base no longer run, and the plan does not retire them: ${listOf(lost)}. Restore them.`;
    const detail = lost.slice(0, 200).join("\n");
    return { defects: [{ severity: "S2", rule: "lost-test", summary, detail }], notChecked: [] };
  }
  const sources = testFilesOf(await attempt.outlines);
  const vanished = missingFrom(known.expected, namesWith(old.result.tests, "passed")).some(
    (name) => !isRetired(name, retires) && (!task.only || isUnedited(name, sources) === false),
  );
  if (old.result.failure === null && !vanished) return NOTHING;

  const onBase = await runOnce(attempt, "old-tests", { command: task.command, commit: base, only: task.only });
  const changed = (summary: string, detail: string | null, file?: string): Defect => ({
    severity: "S3",
    rule: "changed-behaviour",
    summary,
    ...(file && { file }),
    detail: clip(detail ?? "", 8_000, "start"),
  });
  if (!onBase.result.tests) {
    if (onBase.result.status !== "passed") return NOTHING;
    const summary = `The base's tests fail against the new code in gate "${onCommit.gate}", which names no tests.`;
    return { defects: [changed(summary, old.result.failure)], notChecked: [] };
  }

  const failed = namesWith(old.result.tests, "failed");
  const stillRed = namesWith(onCommit.tests, "failed");
  const broken = missingFrom(namesWith(onBase.result.tests, "passed"), namesWith(old.result.tests, "passed"));
  const loosened = surplus(failed, stillRed).filter(
    (name) => wholeUnitOf(name) === null && known.alreadyRed.includes(name),
  );
  const all = [...new Set([...broken, ...loosened])];
  const suspects = all.filter(
    (name) =>
      !isRetired(name, retires) &&
      !attempt.quarantined.includes(name) &&
      !all.some((child) => failed.includes(child) && isParentOf(name, child)),
  );
  // A test that could not load, as when a module moved, has been run all the same if it reads as it did.
  const ranWhole = !task.only || task.command.invocations.some(({ runner }) => runner.selectsFolders);
  const excused = suspects.filter(
    (name) => !failed.includes(name) && (isUnedited(name, sources) ?? (ranWhole || wholeUnitOf(name) !== null)),
  );
  const blamed = suspects.filter((name) => !excused.includes(name));
  const defects = blamed.slice(0, MAX_DEFECTS).map((name, index) => {
    const more =
      index === MAX_DEFECTS - 1 && blamed.length > MAX_DEFECTS ? ` So do ${blamed.length - MAX_DEFECTS} more.` : "";
    const summary = `The base's version of the test "${name}" fails against the new code, and the plan does not retire it.${more}`;
    return changed(summary, detailOf(old, name), sources.before.find(({ text }) => text.includes(titleOf(name)))?.path);
  });
  const note = `The base's versions of ${listOf(excused)} do not load against the new code; their unchanged bodies pass.`;
  return { defects, notChecked: excused.length > 0 ? [note] : [] };
}

/** `expected` may lack the tests of a dependency that has not merged yet, but the old tests hold them. */
async function lostSinceBase(attempt: LoadedChange, old: FinishedGate, onCommit: GateResult): Promise<string[]> {
  const ranIn = ({ tests }: GateResult): string[] => [...namesWith(tests, "passed"), ...namesWith(tests, "failed")];
  const goneFrom = (result: GateResult): string[] =>
    missingFrom(ranIn(result), ranIn(onCommit)).filter(
      (name) => !wholeUnitOf(name) && !isRetired(name, attempt.retires),
    );
  if (goneFrom(old.result).length === 0) return [];
  // A file that was run alone may be one that the gate never runs.
  return goneFrom((await runOnce(attempt, "old-tests", { command: old.task.command, commit: attempt.base })).result);
}

function detailOf({ run, result }: FinishedGate, name: string): string | null {
  return run.report?.tests.find((test) => test.name === name && test.status === "failed")?.detail || result.failure;
}

async function taskOf(
  { host, base, commit, files, outlines }: LoadedChange,
  { command }: TestGate,
): Promise<GateTask | null> {
  const tests = files.filter(({ path }) => isTestPath(path));
  const own = tests.filter(({ path }) => within(command.folder, path) !== null);
  const edited = textsOf(own, "before");
  const runners = command.invocations.map(({ runner }) => runner);
  const runsInline = files.some(
    ({ path }) => sourceOf(path)?.inlineTests && runners.some((each) => each.files.test(path)),
  );
  const overlay = runsInline ? withOldInlineTests(await outlines) : {};
  const hasOverlay = Object.keys(overlay).length > 0;
  const sharesProcess = runners.length === 0 || runners.some((runner) => runner.sharesProcess);
  const needsAll =
    hasOverlay ||
    textsOf(tests, "before").some(([path, text]) => supportsTests(path, text)) ||
    own.some(({ path }) => looksLike("loadedUnasked", path)) ||
    (sharesProcess && own.some(mayReachOtherTests));
  const only = needsAll ? undefined : narrow(command, edited);
  if (!needsAll && (only ?? edited).length === 0) return null;
  const mixed = await host.repository.withFiles({ commit, from: base, paths: tests.map(({ path }) => path) });
  return { command, commit: mixed, only, overlay: hasOverlay ? overlay : undefined };
}
