import type { Runner, RunnerFormat } from "./runner";

/** What is known of the programs that check a language's code. */
export interface ToolRules {
  runners: Runner[];
  checkingModes: CheckingMode[];
  /** Build tools that stop at the first module or task with a red test, and the flag that makes each go on. */
  keepGoingFlags: [tool: RegExp, flag: string][];
  /** What a runner prints when more than a test's assertion is wrong. */
  secondCauses: [sign: Pick<RegExp, "test">, cause: string][];
  /** By a tool's program, the names of the files that decide what it checks. */
  settingsFiles: [tool: RegExp, files: RegExp][];
  /** By the name of a file that holds other things too, each tool's settings in it. */
  sharedSettings: Record<string, SharedSettings>;
  /** Paths that reach into a runner. With `line`, only a changed line that matches it does. */
  runnerHooks: [paths: RegExp, line?: RegExp][];
  /** How tests are still named where a script hides their runner: by its output, or through a variable. */
  hiddenRunner: { prints?: RunnerFormat; writesJunit?: { variable: string; value(file: string): string } };
  patterns: ToolPatterns;
}

/** How to keep a linter, formatter or runner from rewriting what it checks. */
interface CheckingMode {
  /** The one or two words that start it. */
  tool: RegExp;
  /** The flags to take out. */
  mends: RegExp;
  /** The flags to add. */
  checks?: string;
  /** Whether these arguments already make it only check. */
  isChecking?(args: string[]): boolean;
}

interface SharedSettings {
  read(text: string | undefined): Record<string, unknown>;
  /** The file is there for tools alone, so it counts in any folder, and a claim on it names its settings. */
  isForTools?: boolean;
}

export interface ToolPatterns {
  // Of a program's name:
  /** A runner may be among its arguments. */
  wrapsRunner?: RegExp;
  /** It stands directly before the name of the tool that it starts. */
  launcher?: RegExp;
  /** It runs the file that it is given. */
  interpreter?: RegExp;
  /** No shell function is likely to have this name. */
  wellKnown?: RegExp;
  /** It runs other commands, in a way that cannot be followed. */
  taskRunner?: RegExp;
  /** It is a task runner when it is told to `run`. */
  runsTasks?: RegExp;
  /** A script of the repository that only fetches and starts a build tool. */
  buildWrapper?: RegExp;
  measuresCoverage?: RegExp;
  /** It tidies up, waits or asks. */
  noCheck?: RegExp;
  /** It is given TAP, and prints it in another form. */
  tapFormatter?: RegExp;
  // Of a command:
  /** A gate with this command is a test gate. */
  testGate?: RegExp;
  /** A step that mentions this may run tests. */
  testStep?: RegExp;
  formatter?: RegExp;
  // Of output:
  missingScript?: RegExp;
  noTests?: RegExp;
  failedAssertion?: RegExp;
  // Of a name in a report:
  sourcePath?: RegExp;
  /** A test and its subtests, with slashes between them. */
  subtests?: RegExp;
  /** A title, as the first group, and its parameter. */
  withParameter?: RegExp;
}

export const FIX_FLAGS = /^--(fix|fix-only|write|apply|apply-unsafe|unsafe)$/;
export const COVERAGE_UNMET = "A coverage threshold is not met";

/** A formatter that rewrites files unless it is told to check. */
export function formatterMode(tool: RegExp): CheckingMode {
  const isChecking = (args: string[]): boolean => args.some((arg) => /^(-c|--(check|diff).*)$/.test(arg));
  return { tool, mends: /^--check(-only)?$/, checks: "--check", isChecking };
}

export const NO_TOOLS: ToolRules = {
  runners: [],
  checkingModes: [],
  keepGoingFlags: [],
  secondCauses: [],
  settingsFiles: [],
  sharedSettings: {},
  runnerHooks: [],
  hiddenRunner: {},
  patterns: {},
};
