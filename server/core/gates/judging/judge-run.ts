import { stripVTControlCharacters } from "node:util";
import { looksLike, RUNNERS } from "@/server/core/ecosystems";
import { isNamedAsTest } from "@/server/core/ecosystems/sources";
import type { CheckError } from "@/server/core/gates/reports/read-errors";
import { MISSING, type Report, wholeUnitOf } from "@/server/core/gates/reports/report";
import { countOf, isRetired, namesWith, surplus, workingTests } from "@/server/core/gates/reports/test-names";
import type { GateVerdict } from "@/server/core/gates/validation";
import { listFirst } from "@/server/core/text/format";
import { missingFrom } from "./changing-names";
import { type Expectations, unexcused } from "./excuse-failures";
import { newErrors } from "./known-errors";
import { rewrittenSource, type Writes } from "./written-files";

/** What a gate's command did, before anyone's expectations are applied. */
export interface GateOutcome {
  exitCode: number;
  output: string;
  /** Null where the gate names no tests. */
  report: Report | null;
  /** Why the command could not start or was stopped. */
  cannotRun?: string;
  /** Why there was nothing to run. */
  nothingToCheck?: string;
  /** Set when it was run twice: the tests that failed only in the other run. */
  flaky?: string[];
  /** Set when each of two runs failed tests that the other passed: those of the first. */
  failedBefore?: string[];
  /** What a red lint or type gate printed, where it was asked to list all its errors. */
  errors?: CheckError[];
  /** Why the tests that failed or the errors, if any, cannot be all that went wrong. */
  unexplained?: string;
  /** Steps that failed where the command drops their exit code, as before `;`, `|` or `|| true`. */
  ignoredExits?: { step: string; exitCode: number }[];
  writes?: Writes;
}

export const NO_EXPECTATIONS: Expectations = { expected: [], alreadyRed: [], quarantined: [], retires: [] };

export type Judgement = Pick<
  GateVerdict,
  "status" | "summary" | "failure" | "counts" | "failedTests" | "flakyTests" | "lostTests"
>;

const MAX_NAMES = 200;
const MAX_FAILURE_BYTES = 16_000;

export function foundNoTests({ report, exitCode, output }: GateOutcome): boolean {
  if (report?.tests.some((test) => test.status !== "skipped")) return false;
  if (report && !report.problem && exitCode === 0) return true;
  const isOrderly =
    report !== null || exitCode === 0 || RUNNERS.some(({ exitCodes }) => exitCodes?.noTests === exitCode);
  return isOrderly && looksLike("noTests", output.slice(-2_000));
}

/** The one rule for "has this gate passed?". */
export function judgeRun(outcome: GateOutcome, expectations: Expectations): Judgement {
  const { exitCode, report } = outcome;
  const tests = report?.tests ?? [];
  const failed = namesWith(tests, "failed");
  const passed = namesWith(tests, "passed");
  const skipped = namesWith(tests, "skipped").length;
  const working = workingTests(tests).length;
  const failedAsExpected = passed.length - working;
  const newlyFailed = unexcused(tests, expectations);
  const judge = (status: Judgement["status"], summary: string, lost: string[] = []): Judgement => ({
    status,
    summary,
    failure: status === "failed" || status === "error" ? describe(summary, outcome, newlyFailed, lost) : null,
    counts: report && { passed: working, failed: failed.length, skipped: skipped + failedAsExpected },
    failedTests: (status === "passed" ? [...new Set(failed)] : newlyFailed).slice(0, MAX_NAMES),
    flakyTests: (outcome.flaky ?? []).slice(0, MAX_NAMES),
    lostTests: lost.slice(0, MAX_NAMES),
  });

  if (outcome.nothingToCheck) return judge("skipped", outcome.nothingToCheck);
  if (outcome.cannotRun) return judge("error", outcome.cannotRun);
  const rewrites = describeRewrites(outcome, expectations);
  if (rewrites) return judge("failed", rewrites);
  const hidden = outcome.ignoredExits?.find(({ step }) => expectations.ignoredSteps?.includes(step) === false);
  if (hidden) return judge("failed", `\`${hidden.step}\` exited with ${hidden.exitCode}, though the command went on.`);
  if (outcome.errors) return judgeErrors(outcome.errors, outcome, expectations, judge);
  const empty = foundNoTests(outcome);
  if (report?.problem && !empty) {
    const problem = `test report ${report.problem}`;
    if (exitCode === 0) return judge("error", `The ${problem}.`);
    const detail = report.problem === MISSING.problem ? " before any test reported" : `, and the ${problem}`;
    return judge("failed", `Exit code ${exitCode}${detail}.`);
  }
  if (newlyFailed.length > 0) {
    const loaded = newlyFailed.every((name) => wholeUnitOf(name) === null);
    const lost = loaded ? lostTests(passed, failed, expectations) : [];
    const before = outcome.failedBefore ? `; in the run before: ${listOf(outcome.failedBefore)}` : "";
    return judge("failed", `${countOf(newlyFailed.length, "test")} failed: ${listOf(newlyFailed)}${before}`, lost);
  }
  if (outcome.unexplained && !empty) return judge("failed", outcome.unexplained);
  // Above 128 is a signal, which no failing test explains.
  if (exitCode !== 0 && !empty && (failed.length === 0 || exitCode > 128)) {
    return judge("failed", `Exit code ${exitCode}${tests.length > 0 ? ", which no failing test explains" : ""}.`);
  }
  const lost = lostTests(passed, failed, expectations);
  if (lost.length > 0) return judge("failed", `${countOf(lost.length, "test")} no longer ran: ${listOf(lost)}`, lost);
  if (empty) return judge("skipped", "It found no tests to run.");
  const notes = [
    report ? `${countOf(working, "test")} passed` : "Passed",
    failedAsExpected > 0 && `${failedAsExpected} failed as expected`,
    skipped > 0 && `${skipped} skipped`,
    failed.length > 0 && `already red or quarantined: ${listOf([...new Set(failed)])}`,
    outcome.ignoredExits?.length &&
      `failed, and ignored by the command: ${listOf(outcome.ignoredExits.map(({ step }) => step))}`,
    outcome.flaky && `flaky: ${listOf(outcome.flaky) || "it failed once, then passed"}`,
  ];
  return judge("passed", notes.filter(Boolean).join("; "));
}

function judgeErrors(
  errors: CheckError[],
  { unexplained }: GateOutcome,
  { knownErrors = [], deleted, excusesAnyError }: Expectations,
  judge: (status: Judgement["status"], summary: string) => Judgement,
): Judgement {
  const added = newErrors(errors, knownErrors, deleted);
  if (added.count === 0 || excusesAnyError) {
    if (unexplained) return judge("failed", unexplained);
    return judge("passed", `No new errors; still there from the base: ${countOf(errors.length, "error")}`);
  }
  const texts = added.errors.map(({ text }) => text);
  const count = countOf(added.count, knownErrors.length > 0 ? "new error" : "error");
  const judgement = judge("failed", `${count}${texts.length > added.count ? ", among" : ""}: ${listOf(texts)}`);
  if (knownErrors.length === 0) return judgement;
  // The rest of the output is mostly the base's errors, which are not the coder's to mend.
  const failure = `${count}. The gate is red on the base too, and only what is beyond that counts:\n${texts.join("\n")}`;
  return { ...judgement, failure: clip(failure, MAX_FAILURE_BYTES, "start") };
}

function describeRewrites({ writes }: GateOutcome, { onBase }: Expectations): string | null {
  if (!writes || !onBase) return null;
  const { byGate, byPrepare } = rewrittenSource(writes, onBase);
  if (byGate.length + byPrepare.length === 0) return null;
  const [who, paths] = byGate.length > 0 ? ["The gate", byGate] : ["`prepare`", byPrepare];
  return `${who} rewrote tracked source, so the commit was not checked as it is: ${listOf(paths)}. Run it and commit what it writes, or have it only check.`;
}

/** A test that was red has to stay too, or deleting it would pass for a fix. */
function lostTests(passed: string[], failed: string[], { expected, alreadyRed, retires }: Expectations): string[] {
  const ran = [...passed, ...failed];
  const red = alreadyRed.filter((name) => wholeUnitOf(name) === null);
  const missing = new Set([...missingFrom(expected, ran), ...missingFrom(red, ran)]);
  if (missing.size === 0) return [];
  const gained = surplus(passed, expected).length > 0;
  return [...missing].filter((name) => {
    // Some runners list helpers and plain scripts as tests. Those go when they are moved or given real tests.
    const file = wholeUnitOf(name);
    return !isRetired(name, retires) && (file === null || (isNamedAsTest(file) && !gained));
  });
}

/** Of two runs of a gate, the one to judge, whole. Results are never mixed, so two red runs cannot make a green one. */
export function chooseRun<T extends GateOutcome>(first: T, second: T, expectations: Expectations): T {
  if (second.cannotRun) return first;
  const failedIn = ({ report }: T): string[] => namesWith(report?.tests, "failed");
  const failedOnlyIn = (run: T, other: T): string[] => {
    const passed = new Set(namesWith(other.report?.tests, "passed"));
    return surplus(failedIn(run), failedIn(other)).filter((name) => passed.has(name));
  };
  const [recovered, relapsed] = [failedOnlyIn(first, second), failedOnlyIn(second, first)];
  if (second.errors) return second;
  if (judgeRun(second, expectations).status === "passed") return { ...second, flaky: recovered };
  if (recovered.length > 0 && relapsed.length > 0) return { ...second, failedBefore: recovered };
  // On the base nothing is excused yet, and the run with fewer failures shows what is steadily red.
  if (relapsed.length > 0) return { ...first, flaky: relapsed };
  return recovered.length > 0 ? { ...second, flaky: recovered } : second;
}

export function listOf(names: string[]): string {
  const shown = names.map((name) => name.slice(0, 100));
  return listFirst(shown, 3);
}

/** The failures come first, because the end of a long log seldom holds them. */
function describe(summary: string, { report, output }: GateOutcome, failed: string[], lost: string[]): string {
  const blamed = new Set(failed.slice(0, 20));
  const details = (report?.tests ?? [])
    .filter((test) => test.status === "failed" && blamed.has(test.name))
    .map((test) =>
      `FAILED ${test.name}\n${(test.detail ?? "").slice(0, Math.max(12_000 / blamed.size, 1_500))}`.trim(),
    );
  const missing = lost.slice(0, 50).map((name) => `\n- ${name}`);
  const lostNote =
    lost.length > 0 &&
    `These tests are now missing, renamed, skipped or empty, and the plan does not retire them. Restore them:${missing.join("")}`;
  const head = clip([summary, lostNote, ...details].filter(Boolean).join("\n\n"), 12_000, "start");
  const room = details.length > 0 || lostNote ? 2_000 : MAX_FAILURE_BYTES - 1_000;
  return output.trim() ? `${head}\n\nThe output ends:\n${clip(output.trimEnd(), room, "end")}` : head;
}

/** Without colours, whose codes can take many times the room of the text. */
export function clip(output: string, bytes: number, keep: "start" | "end"): string {
  const text = stripVTControlCharacters(output);
  const encoded = new TextEncoder().encode(keep === "start" ? text.slice(0, bytes) : text.slice(-bytes));
  return new TextDecoder().decode(keep === "start" ? encoded.subarray(0, bytes) : encoded.subarray(-bytes));
}
