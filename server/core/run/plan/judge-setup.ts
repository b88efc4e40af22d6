import { isSame } from "@/server/core/edit/plain-values";
import { describeTestFiles } from "@/server/core/gates/reports/test-file-count";
import { type Gate, MAX_GATES } from "@/server/core/settings/repo-settings";
import {
  changeBetween,
  changedParts,
  describePart,
  gateNamed,
  type SettingsChange,
  type SettingsPart,
  withChange,
} from "@/server/core/settings/settings-change";
import { parseShell } from "@/server/core/shell/parse-shell";
import { programOf } from "@/server/core/shell/words";
import { listFirst, plural } from "@/server/core/text/format";
import { must } from "../lookup";
import { projectSettings } from "./plan-settings";
import { isDeclared } from "./setup-agent";
import type { Baseline, PlanState, SetupTrial } from "./state";

/** How often one set-up agent may have settings tried in a clean sandbox. */
export const MAX_TRIALS = 8;

const CHECKS_NOTHING = /^(true|:|exit|echo|printf|cat|cd|sleep)$/;

/** The least change to the project's settings that has the effect of this one. */
export function leastChange(run: PlanState, change: SettingsChange): SettingsChange {
  const own = projectSettings(run);
  return changeBetween(own, withChange(own, change));
}

/** A declared list or mapping may be added to, unless it was declared to be empty. */
function overrules(run: PlanState, change: SettingsChange, part: SettingsPart): boolean {
  if (!isDeclared(run, part)) return false;
  if (part !== "packages" && part !== "services" && part !== "env") return true;
  const { inFile, kept, settings } = must(run.survey, "survey");
  const itemsOf = (value: object = []): unknown[] => (Array.isArray(value) ? value : Object.entries(value));
  const declared = itemsOf((kept?.from[part] ? settings : inFile)?.[part]);
  const given = itemsOf(change[part]);
  return declared.length === 0 || declared.some((item) => !given.some((each) => isSame(each, item)));
}

function gateProblem({ name, run, image }: Gate): string | false {
  if (image) return `Only a person may choose an image for the gate "${name}".`;
  if (!run) return false;
  const { commands } = parseShell(run);
  const isIdle = commands.map(({ words: [first] }) => CHECKS_NOTHING.test(first ? programOf(first) : ":"));
  if (isIdle.every(Boolean)) return `The gate "${name}" checks nothing. Have it run the project's own check.`;
  const hides = commands.some(({ operators, words }, at) => {
    const next = commands[at + 1]?.words.map(({ value }) => value).join(" ") ?? "";
    return words.length > 0 && operators.includes("||") && /^(true|:|exit 0|echo .*)$/s.test(next);
  });
  return (
    hides &&
    `The gate "${name}" hides a failure after \`||\`. Tests that are red on the base need no hiding: they are listed and excused.`
  );
}

/** What is wrong with a change before it is tried, a sentence each. */
export function checkSetupChange(run: PlanState, given: SettingsChange): string[] {
  const own = projectSettings(run);
  const change = leastChange(run, given);
  const { gates } = withChange(own, change);
  const names = (given.gates ?? []).map(({ name }) => name);
  return [
    ...changedParts(change)
      .filter((part) => overrules(run, change, part))
      .map((part) => `Only a person may change what millwright.yml or a signature says of ${describePart(part)}.`),
    ...(given.withoutGates ?? []).map((name) => !gateNamed(own, name) && `There is no gate "${name}" to take out.`),
    new Set(names).size < names.length && "Two gates have the same name.",
    (gates.length === 0 || gates.length > MAX_GATES) && `There must be 1 to ${MAX_GATES} gates.`,
    ...(change.gates ?? []).map(gateProblem),
  ].filter((problem) => problem !== false);
}

function doubtsAboutTrial(run: PlanState, change: SettingsChange, baseline: Baseline): string[] {
  const { passedTests = 0, testFiles, alreadyRed, ignoredSteps = {}, regenerated = [] } = baseline;
  const before = run.baseline;
  const red = Object.values(alreadyRed).flat().length;
  const neverRan = testFiles?.neverRan.count ?? 0;
  const runsFewFiles =
    (neverRan + (testFiles?.unknown.count ?? 0)) * 2 >= (testFiles?.total ?? 0) ||
    neverRan > (before?.testFiles?.neverRan.count ?? Infinity);
  const rewritten = regenerated.filter((path) => !before?.regenerated?.includes(path));
  const narrowed = (change.gates ?? []).filter(({ name, paths, kind }) => {
    const was = gateNamed(projectSettings(run), name);
    return was && (!isSame(was.paths, paths) || (was.kind ?? "command") !== (kind ?? "command"));
  });
  return [
    passedTests === 0 && "No gate names a test that passes.",
    ...(change.withoutGates ?? []).map((name) => `They drop the gate "${name}".`),
    ...narrowed.map(({ name }) => `They change the kind or the paths of the gate "${name}".`),
    passedTests < (before?.passedTests ?? 0) &&
      `Fewer tests pass than with the proposed settings: ${passedTests}, against ${before?.passedTests}.`,
    testFiles !== undefined && runsFewFiles && describeTestFiles(testFiles),
    red > passedTests && `${plural(red, "test")} would be excused as already red, and only ${passedTests} pass.`,
    ...Object.entries(ignoredSteps).map(
      ([gate, steps]) => `The gate "${gate}" ignores the failure of ${listFirst(steps, 5)}.`,
    ),
    rewritten.length > 0 && `\`prepare\` rewrites tracked files: ${listFirst(rewritten, 10)}.`,
  ].filter((doubt) => doubt !== false);
}

/** Settings with a refusal are never offered. With a doubt they go back once, and then to a person. */
export function judgeTrial(
  run: PlanState,
  found: Pick<SetupTrial, "change" | "baseline"> & { passesWithoutTests: boolean },
): SetupTrial {
  const { change, baseline, passesWithoutTests } = found;
  const { gates } = withChange(projectSettings(run), change);
  const refusals = baseline.problems.map(({ message }) => message);
  // The agent cannot make a declared gate name its tests.
  if (refusals.length === 0 && !baseline.passedTests && !gates.every(({ name }) => isDeclared(run, `gate:${name}`))) {
    refusals.push(
      "No gate names a test that passes. Start the project's test runner directly, or have it write JUnit XML or TAP and give the gate `report`.",
    );
  }
  if (passesWithoutTests) {
    refusals.push(
      "The same tests are reported as passing when the repository's test files are emptied, so the gates do not run those files.",
    );
  }
  return { change, baseline, refusals, doubts: refusals.length > 0 ? [] : doubtsAboutTrial(run, change, baseline) };
}
