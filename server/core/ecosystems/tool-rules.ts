import type { Runner } from "./runner";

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
  /** The last arguments, for a tool that would otherwise print only some of its errors. */
  listsAll?(args: string[]): string[];
}

interface SharedSettings {
  read(text: string | undefined): Record<string, unknown>;
  /** The file is there for tools alone, so it counts in any folder, and a claim on it names its settings. */
  isForTools?: boolean;
}

export const FIX_FLAGS = /^--(fix|fix-only|write|apply|apply-unsafe|unsafe)$/;
/** A compiler stops at the first part with errors, so it is told to print them as warnings. They still count. */
export const LISTS_AS_WARNINGS = "--cap-lints=warn";
export const COVERAGE_UNMET = "A coverage threshold is not met";

/** A formatter that rewrites files unless it is told to check. */
export function formatterMode(tool: RegExp): CheckingMode {
  const isChecking = (args: string[]): boolean => args.some((arg) => /^(-c|--(check|diff).*)$/.test(arg));
  return { tool, mends: /^--check(-only)?$/, checks: "--check", isChecking };
}
