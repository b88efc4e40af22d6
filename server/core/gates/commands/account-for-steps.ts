import { stripVTControlCharacters } from "node:util";
import type { Outcome } from "@/server/core/gates/judging/judge-run";
import type { Step } from "./watch-steps";

/** One run of a step. */
export interface StepResult {
  step: Step;
  exitCode: number;
  /** How many failed tests its own report names. */
  failures: number;
}

/** What runners print when more than a test's assertion is wrong. */
const SECOND_CAUSES: [sign: RegExp, cause: string][] = [
  [
    /^(ERROR: Coverage for |Jest: .*(coverage threshold|[Cc]overage data|uncovered count)|(FAIL|ERROR:) (Required test coverage|Coverage failure)|.{0,20}coverage does not meet threshold)/m,
    "A coverage threshold is not met",
  ],
  [
    /Vitest caught \d+ unhandled error|generated asynchronous activity after the test ended/,
    "An error was thrown outside any test",
  ],
  [
    /^panic: [\s\S]*^goroutine \d+ \[|^fatal error: [\s\S]*^goroutine \d+ /m,
    "A Go test crashed, so the tests after it never ran",
  ],
  [/^!+ (stopping after \d+ failures|Interrupted: |_pytest\.outcomes\.Exit)/m, "pytest stopped before its last test"],
  [/^FAILURE: Build completed with \d+ failures/m, "More than one task of the build failed"],
];
const BROKEN_PIPE = 141;

/** Whether the tests that failed are all that went wrong in a gate, going by the exit code of each of its steps. */
export function accountForSteps(options: {
  exitCode: number;
  results: StepResult[];
  /** How many tests failed in the whole gate. */
  failures: number;
  unwatched: string[];
  output: string;
  /** Starts the paths that were added to commands. */
  scratch: string;
}): Pick<Outcome, "exitCode" | "unexplained" | "ignoredExits"> {
  const { results, failures, unwatched, scratch } = options;
  const nameOf = ({ words, runner }: Step): string =>
    runner
      ? (words.join(" ").match(/^.*?\b(test|jest|vitest|mocha|tape|pytest)\b/)?.[0] ?? runner)
      : shorten(words.filter((word) => !word.includes(scratch)).join(" "));
  const failed = results.filter(({ exitCode }) => exitCode !== 0 && exitCode !== BROKEN_PIPE);
  const withTests = failed.filter((result) => result.failures > 0);
  const others = failed.filter((result) => result.failures === 0);
  const ignored = others.filter(({ step }) => step.isIgnored && !step.runner);
  const silent = others.find((result) => !ignored.includes(result));
  const exitCode = options.exitCode || (silent ?? withTests[0])?.exitCode || 0;
  const found = { exitCode, ignoredExits: ignored.map(({ step, exitCode }) => ({ step: nameOf(step), exitCode })) };

  const why = (): string | undefined => {
    if (silent && (failures > 0 || results.length > 1))
      return `\`${nameOf(silent.step)}\` exited with ${silent.exitCode}, which no failing test explains.`;
    if (failures === 0) return undefined;
    const attributed = withTests.reduce((sum, result) => sum + result.failures, 0);
    if (attributed < failures && unwatched.length > 0)
      return `Tests failed, and there is no telling whether \`${shorten(unwatched[0] as string)}\` ran the rest of its work after that. Give each suite a gate that calls its runner directly.`;
    if (options.exitCode !== 0) return `Exit code ${options.exitCode}, which no failing test explains.`;
    if (attributed > failures)
      return "Several steps failed, and their report does not say which test was whose. Give each a gate of its own.";
    // To pytest, 1 alone means that tests failed.
    const broken = withTests.find(({ step, exitCode }) => step.runner === "pytest" && exitCode !== 1);
    if (broken) return `pytest exited with ${broken.exitCode}, which no failing test explains.`;
    const cause = secondCause(stripVTControlCharacters(options.output));
    return cause && `${cause}.`;
  };
  return { ...found, unexplained: why() };
}

function secondCause(output: string): string | undefined {
  const count = (pattern: RegExp): number => output.match(pattern)?.length ?? 0;
  if (count(/^error: (doc)?test failed, to rerun/gm) > count(/^test result: FAILED/gm))
    return "A test program failed without naming a test";
  return SECOND_CAUSES.find(([sign]) => sign.test(output))?.[1];
}

function shorten(text: string): string {
  return text.replace(/\s+/g, " ").slice(0, 120);
}
