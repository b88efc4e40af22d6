import { stripVTControlCharacters } from "node:util";
import { TOOLS } from "@/server/core/ecosystems";
import type { GateOutcome } from "@/server/core/gates/judging/judge-run";
import type { WatchedStep } from "./watch-steps";

/** One run of a step. */
export interface StepResult {
  step: WatchedStep;
  exitCode: number;
  /** How many failed tests its own report names. */
  failures: number;
  /** What it printed on standard output, where that was kept. */
  output: string | null;
}

const SECOND_CAUSES = TOOLS.flatMap(({ secondCauses }) => secondCauses);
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
}): Pick<GateOutcome, "exitCode" | "unexplained" | "ignoredExits"> {
  const { results, failures, unwatched, scratch } = options;
  const nameOf = ({ words, runner }: WatchedStep): string => {
    if (!runner) return shorten(words.filter((word) => !word.includes(scratch)).join(" "));
    const upToRunner = new RegExp(`^.*?\\b(test|${runner.name})\\b`);
    return upToRunner.exec(words.join(" "))?.[0] ?? runner.name;
  };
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
    const output = stripVTControlCharacters(options.output);
    if (failures === 0) {
      const [hidden] = results.flatMap(({ step }) => step.runner?.hiddenFailure?.exec(output)?.[0] ?? []);
      return hidden && `No report names a failed test, but the build printed: ${shorten(hidden)}`;
    }
    const attributed = withTests.reduce((sum, result) => sum + result.failures, 0);
    if (attributed < failures && unwatched.length > 0)
      return `Tests failed, and there is no telling whether \`${shorten(unwatched[0] as string)}\` ran the rest of its work after that. Give each suite a gate that calls its runner directly.`;
    if (options.exitCode !== 0) return `Exit code ${options.exitCode}, which no failing test explains.`;
    if (attributed > failures)
      return "Several steps failed, and their report does not say which test was whose. Give each a gate of its own.";
    const broken = withTests.find(
      ({ step, exitCode }) => exitCode !== (step.runner?.exitCodes?.testsFailed ?? exitCode),
    );
    if (broken) return `${broken.step.runner?.name} exited with ${broken.exitCode}, which no failing test explains.`;
    const cause = SECOND_CAUSES.find(([sign]) => sign.test(output))?.[1];
    return cause && `${cause}.`;
  };
  return { ...found, unexplained: why() };
}

function shorten(text: string): string {
  return text.replace(/\s+/g, " ").slice(0, 120);
}
