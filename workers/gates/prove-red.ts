import { textsOf } from "@/server/core/changes/edited-file";
import { looksLike } from "@/server/core/ecosystems";
import { isManifestOrLockfile } from "@/server/core/ecosystems/manifests";
import { within } from "@/server/core/ecosystems/paths";
import { isCodePath, isTestPath, sourceOf, supportsTests } from "@/server/core/ecosystems/sources";
import { foundNoTests } from "@/server/core/gates/judging/judge-run";
import { namesAddedBy, stoppedAtNewName } from "@/server/core/gates/proofs/missing-names";
import { isHollow, titleOf } from "@/server/core/gates/proofs/test-edits";
import { type ReportedTest, wholeUnitOf } from "@/server/core/gates/reports/report";
import { namesWith, surplus, workingTests } from "@/server/core/gates/reports/test-names";
import type { Proof } from "@/server/core/gates/validation";
import type { Outline } from "@/server/core/syntax/outline";
import { allOf } from "./all-of";
import { type LoadedChange, narrow, runOnce, type TestGate } from "./attempt";
import { expectationsOf } from "./check-tree";
import type { GateTask } from "./open-gate";

type Red = Proof["red"];
/** With what the runner said on the base, where tests failed there by name. */
type Found = Red & { reported?: ReportedTest[] };

const MAX_NAMES = 2_000;
const MISSING: Red = { status: "missing", tests: [] };

/** Red, then green: looks for a test that fails on the base's code and passes on the commit. */
export async function proveRed(attempt: LoadedChange, gates: TestGate[]): Promise<{ red: Red; notChecked: string[] }> {
  const unchecked = (why: string): { red: Red; notChecked: string[] } => ({
    red: { status: "not-checked", tests: [] },
    notChecked: [`No test was shown to fail on the base: ${why}.`],
  });
  if (gates.length === 0) return unchecked("no gate runs tests on the changed files");
  const added = namesAddedBy(attempt.files);
  const found = await allOf(gates.map(async (gate) => weakenMissingNames(await proveWith(attempt, gate), added)));
  const has = (status: Red["status"]): boolean => found.some((red) => red.status === status);
  const proven = found.flatMap(({ status, tests }) => (status === "proven" ? tests : []));
  const weak = found.flatMap(({ status, tests, unloaded = [] }) => (status === "weak" ? tests : unloaded));
  const isCut = Math.max(proven.length, weak.length) > MAX_NAMES;
  const notChecked = isCut ? [`More tests failed on the base than the ${MAX_NAMES} of each kind that are kept.`] : [];
  const [tests, unloaded] = [proven.slice(0, MAX_NAMES), weak.slice(0, MAX_NAMES)];
  if (has("proven")) return { red: { status: "proven", tests, ...(weak.length > 0 && { unloaded }) }, notChecked };
  if (has("weak")) return { red: { status: "weak", tests: unloaded }, notChecked };
  for (const file of attempt.files.filter(({ path }) => !isTestPath(path))) {
    const inline = sourceOf(file.path)?.inlineTests;
    if (inline?.areChanged(file)) return unchecked(`${inline.language}'s inline tests cannot be parted from the code`);
  }
  return { red: MISSING, notChecked: [] };
}

/** A test that stops at a name which the base lacks says no more than one that does not load. */
function weakenMissingNames({ reported, ...red }: Found, added: Set<string>): Red {
  if (!reported) return red;
  const stopped = new Set(reported.filter((test) => stoppedAtNewName(test, added)).map(({ name }) => name));
  const tests = red.tests.filter((name) => !stopped.has(name));
  const weak = [...red.tests.filter((name) => stopped.has(name)), ...(red.unloaded ?? [])];
  return tests.length > 0 ? { status: "proven", tests, unloaded: weak } : { status: "weak", tests: weak };
}

async function proveWith(attempt: LoadedChange, gate: TestGate): Promise<Found> {
  const { host, base, commit, files } = attempt;
  const { command } = gate;
  const tests = files.filter(({ path }) => isTestPath(path));
  const own = tests.filter(({ path }) => within(command.folder, path) !== null);
  const written = textsOf(own, "after");
  const only = narrow(command, written);
  const manifests = files.filter(({ path }) => !isTestPath(path) && isManifestOrLockfile(path));
  const baseWith = (taken: { path: string }[]): Promise<string> =>
    host.repository.withFiles({ commit: base, from: commit, paths: taken.map(({ path }) => path) });

  let red: Found = MISSING;
  if (written.length > 0) {
    // With the commit's dependencies, so that a test is not red merely for want of a package.
    const task = { command, commit: await baseWith([...tests, ...manifests]), only };
    if (only?.length !== 0) red = await tryOn(attempt, gate, task);
    const hasFixtures = written.some(([path, text]) => supportsTests(path, text));
    if (red === MISSING && only && hasFixtures) red = await tryOn(attempt, gate, { ...task, only: undefined });
    if (red === MISSING && manifests.length > 0 && only?.length !== 0) {
      // The fix may lie in the manifest itself.
      const bare = await tryOn(attempt, gate, { ...task, commit: await baseWith(tests) });
      if (bare.status === "proven") red = bare;
    }
  }
  const { alreadyRed } = expectationsOf(attempt, command.gate);
  if (red !== MISSING || alreadyRed.length === 0) return red;
  // Turning a red test green is proof as well, if it was still red on this attempt's own base.
  const passing = namesWith((await gate.onCommit).result.tests, "passed");
  if (!alreadyRed.some((name) => passing.includes(name))) return red;
  const onBase = await tryOn(attempt, gate, { command, commit: base });
  return onBase.status === "proven" ? onBase : red;
}

async function tryOn(attempt: LoadedChange, gate: TestGate, task: GateTask): Promise<Found> {
  const { run, result } = await runOnce(attempt, "red-proof", task);
  await attempt.host.record(result);
  if (result.failure === null || foundNoTests(run)) return MISSING;
  const onCommit = (await gate.onCommit).result;
  if (onCommit.tests === null) return onCommit.status === "passed" ? { status: "weak", tests: [] } : MISSING;

  const unsteady = new Set([...attempt.quarantined, ...onCommit.flakyTests]);
  const green = workingTests(onCommit.tests).filter((name) => !unsteady.has(name));
  const failed = namesWith(result.tests, "failed");
  const edited = (await attempt.outlines).after;
  const counts = (name: string): boolean => green.includes(name) && isRealTest(edited, name);
  const proven = surplus(failed, namesWith(onCommit.tests, "failed")).filter(counts);
  const byName = proven.filter((name) => wholeUnitOf(name) === null);
  // Where something failed to load, the tests in it have no names on the base.
  const ranOnBase = [...namesWith(result.tests, "passed"), ...failed];
  // One module may have reported before another failed to compile.
  const hasStopped = run.unexplained !== undefined || (run.exitCode !== 0 && failed.length === 0);
  const hasLoaded =
    run.report && !run.report.problem && !hasStopped && !failed.some((name) => wholeUnitOf(name) !== null);
  const sources = edited.filter(({ path }) => isTestPath(path) && isCodePath(path));
  const { expected } = expectationsOf(attempt, task.command.gate);
  const added = (hasLoaded ? [] : surplus(green, expected)).filter(
    (name) => !ranOnBase.includes(name) && sources.some(({ text }) => text.includes(titleOf(name))) && counts(name),
  );
  if (byName.length > 0) return { status: "proven", tests: byName, unloaded: added, reported: run.report?.tests };
  if (proven.length > 0) {
    const asserted = run.report?.tests.some(
      ({ name, detail }) => proven.includes(name) && looksLike("failedAssertion", detail ?? ""),
    );
    return { status: asserted ? "proven" : "weak", tests: proven };
  }
  if (hasLoaded) return MISSING;
  if (added.length > 0) return { status: "weak", tests: added };
  const control = task.only
    ? (await runOnce(attempt, "red-proof", { ...task, commit: attempt.commit })).result
    : onCommit;
  const unloaded = surplus(namesWith(control.tests, "passed"), ranOnBase).filter(counts);
  return unloaded.length > 0 ? { status: "weak", tests: unloaded } : MISSING;
}

/** A runner may pass a file that is empty, or that exits before its tests run. A plain script that asserts is a test. */
function isRealTest(edited: Outline[], name: string): boolean {
  const unit = wholeUnitOf(name);
  if (unit === null) return !isHollow(name, edited);
  const text = edited.find(({ path }) => path === unit || path.endsWith(`/${unit}`))?.text;
  return text === undefined || (/\b(assert|throw)\b/.test(text) && !looksLike("declaresTests", text));
}
