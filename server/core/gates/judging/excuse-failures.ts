import { isParentOf, namesWith, surplus, tally } from "@/server/core/gates/reports/test-names";
import type { BaseFacts, KnownErrors, TestResult } from "@/server/core/gates/validation";

/** What a run of a gate is judged against. */
export interface Expectations {
  expected: string[];
  alreadyRed: string[];
  quarantined: string[];
  retires: string[];
  /** `expected` and `alreadyRed` are all of the gate's tests from before the change. */
  knowsAll?: boolean;
  /** The steps that may fail, as they did on the base. Without it, any whose exit code the command drops. */
  ignoredSteps?: string[];
  /** The errors that a lint or type gate may print. With it, even if it is empty, a red gate lists its errors. */
  knownErrors?: KnownErrors;
  /** The files that have been deleted since the commit that had those errors. */
  deleted?: string[];
  /** The commit is not the run's work, so whatever errors it has are excused. */
  excusesAnyError?: boolean;
  /** Without it, what the gate writes is not judged: a proof runs on a tree that nobody committed. */
  onBase?: BaseFacts;
}

/** The failed tests that are neither already red nor quarantined, by name. Names repeat, so counts are compared. */
export function unexcused(tests: TestResult[], expectations: Expectations): string[] {
  const { expected, alreadyRed, quarantined } = expectations;
  const failed = namesWith(tests, "failed");
  const beyondRed = new Set(surplus(failed, alreadyRed));
  const regressed = new Set(surplus(expected, namesWith(tests, "passed")));
  const names = [...new Set(failed)];
  const isNamesake = namesakesIn(tests, expectations);
  const held = names.filter((name) => quarantined.includes(name) && !isNamesake(name));
  return names.filter(
    (name) =>
      (beyondRed.has(name) || regressed.has(name) || isNamesake(name)) &&
      !held.some((child) => child === name || isParentOf(name, child)),
  );
}

/** Whether a test that fails under an excused name may be another than the one that was excused. */
function namesakesIn(
  tests: TestResult[],
  { expected, alreadyRed, onBase, knowsAll }: Expectations,
): (name: string) => boolean {
  const ran = tests.filter(({ status }) => status !== "skipped");
  const now = tally(ran.map(({ name }) => name));
  const known = tally([...expected, ...alreadyRed]);
  return (name) => {
    // The only test of its name is the same test, wherever it has moved.
    if (now.get(name) === 1) return false;
    const failing = ran.filter((test) => test.name === name && test.status === "failed");
    const files = alreadyRed.includes(name) ? onBase?.redFiles?.filter((red) => red.name === name) : undefined;
    const hasGrown = knowsAll === true && (now.get(name) ?? 0) > (known.get(name) ?? 0);
    if (!files?.length || failing.some(({ file }) => !file))
      return hasGrown || (!alreadyRed.includes(name) && failing.length > 1);
    const allFail = failing.length === now.get(name);
    return !allFail && failing.some(({ file }) => !files.some((red) => red.file === file));
  };
}
