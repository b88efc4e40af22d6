import { describeUngated, stillUngated } from "@/server/core/ci/ungated-check";
import { listOf } from "@/server/core/gates/judging/judge-run";
import { describeRedCheck } from "@/server/core/gates/judging/known-errors";
import { describeTestFiles } from "@/server/core/gates/reports/test-file-count";
import { countOf } from "@/server/core/gates/reports/test-names";
import type { TestResult } from "@/server/core/gates/validation";
import { issuesInOrder, mergedAttempts } from "@/server/core/run/lookup";
import { lacksLastReview } from "@/server/core/run/reviews/whole";
import type { Run } from "@/server/core/run/state";
import { listFirst } from "@/server/core/text/format";
import type { Evidence, IssueEvidence } from "./evidence";
import type { HeadFacts } from "./head-facts";
import { countRed, describeUnseen } from "./wording";

/** Each sentence once, with the issues that it holds for. */
function gapsOfIssues(run: Run, issues: IssueEvidence[]): string[] {
  const keysByGap = new Map<string, Set<string>>();
  const add = (gap: string, key: string): unknown => keysByGap.set(gap, (keysByGap.get(gap) ?? new Set()).add(key));
  for (const issue of issuesInOrder(run))
    for (const gap of mergedAttempts(issue).at(-1)?.checks?.gaps ?? []) add(gap, issue.contract.key);
  const shipped = issues.filter((issue) => issue.shipped);
  for (const { key, criteria } of shipped) {
    const standing = criteria.filter(({ supersededBy }) => !supersededBy);
    if (standing.some(({ met }) => met === null)) add("The reviewer gave no verdict on some criteria.", key);
    if (standing.some(({ changedSince }) => changedSince.length > 0))
      add("Some criteria were last judged before their files changed again.", key);
    if (criteria.some(describeUnseen)) add("Some criteria were judged without looking at the page.", key);
  }
  return [...keysByGap].map(([gap, keys]) => (keys.size === shipped.length ? gap : `${[...keys].join(", ")}: ${gap}`));
}

function gapsOfBase(run: Run, tests: readonly TestResult[]): (string | false)[] {
  if (!run.signed) return [];
  const { alreadyRed, dropped, redChecks = [], ignoredSteps = {}, regenerated = [] } = run.signed.baseline;
  const failing = new Set(tests.filter(({ status }) => status === "failed").map(({ name }) => name));
  const red = Object.values(alreadyRed)
    .flat()
    .filter((name) => failing.has(name));
  return [
    ...dropped.map(
      ({ gate, reason }) =>
        `The ${run.survey?.kept?.from[`gate:${gate}`] ? "kept" : "proposed"} gate "${gate}" was left out. ${reason}`,
    ),
    ...redChecks.map(describeRedCheck),
    ...Object.entries(ignoredSteps).map(
      ([gate, steps]) =>
        `In gate "${gate}", ${listOf(steps)} failed on the base and may still fail: the command ignores that.`,
    ),
    regenerated.length > 0 &&
      `\`prepare\` rewrites ${listOf(regenerated)} on every checkout, so the gates did not check what is committed there.`,
    red.length > 0 &&
      `${countOf(red.length, "test")} failed on the base already, and failed on the head too: ${listFirst(red, 20)}.`,
  ];
}

export function notCheckedIn(
  run: Run,
  { proof, tests }: Pick<HeadFacts, "proof"> & { tests: readonly TestResult[] },
  { commits, gates, issues, files, testFiles }: Pick<Evidence, "commits" | "gates" | "issues" | "files" | "testFiles">,
): string[] {
  const unseen = files.filter(({ isSeen }) => !isSeen).map(({ path }) => path);
  const weak = (proof?.red.status === "weak" ? proof.red.tests : proof?.red.unloaded) ?? [];
  const gaps = [
    run.signed !== null && gates.length === 0 && "The plan has no gate, so no code was run.",
    ...gates.map(({ gate, status, summary }) => status === "skipped" && `Gate "${gate}" was skipped. ${summary}`),
    testFiles !== undefined && testFiles.neverRan.count + testFiles.unknown.count > 0 && describeTestFiles(testFiles),
    ...gapsOfBase(run, tests),
    ...(run.signed ? describeUngated(stillUngated(run.survey?.ungated, run.signed.settings.gates)) : []),
    run.signed !== null && lacksLastReview(run) && "The change as a whole has not been reviewed against the brief.",
    unseen.length > 0 &&
      `No reviewer was shown all of the change to ${listFirst(unseen, 30)}: it is binary or a long lockfile, was written by a merge, or lay past the end of a long diff.`,
    commits !== null &&
      !proof &&
      "The branch's red tests, coverage and new dependencies have not been checked. That is done once every issue has merged and the gates pass.",
    proof?.red.status === "weak" &&
      weak.length === 0 &&
      "No test of the head can be named as the one that was red on the base.",
    weak.length > 0 &&
      `On the base, ${countRed(weak)} did not load or stopped at a missing name. That shows a need for the new code, but not that the assertions would catch a fault in it.`,
    ...(proof?.notChecked ?? []),
    ...gapsOfIssues(run, issues),
  ];
  return [...new Set(gaps.filter((gap) => gap !== false))];
}
