import type { Report } from "@/server/core/gates/reports/report";
import type { SyntaxQuery } from "@/server/core/syntax/query";

/** A test runner that gates can make name its tests, run some files, and go on after a failure. */
export interface Runner {
  /** The words that start it. */
  name: string;
  /** How many of these programs' names start it, before its arguments begin; 0 if they start something else. */
  startedBy(programs: string[]): number;
  /** The files that it can run. */
  files: RegExp;
  /** Flags known to take no value. Any other is taken to own the next word, which at worst runs more tests. */
  switches: RegExp;
  /** Its positional arguments are paths, rather than patterns for names. */
  takesPaths: boolean;
  /** Its test files share a process, so one can tamper with another. */
  sharesProcess: boolean;
  format: ReportFormat;
  /** The common format that `format` is a dialect of. Behind a script it is read as that, so that no test counts twice. */
  dialectOf?: ReportFormat;
  /** The arguments that make it name its tests: in `file` if they mention that, and else on standard output. */
  report(args: RunnerArgument[], file: string): RunnerArgument[];
  /** A glob for the reports of a runner that cannot be told where to write them. */
  reportPaths?: string;
  /** The arguments that select these test files. */
  select(files: string[]): string[];
  /** Its positional arguments are tasks, which stay when files are selected. */
  takesTasks?: boolean;
  /** For a runner whose tests are known only once they are built: shell that gives the rest of those arguments. */
  selectWhenBuilt?(files: string[], args: RunnerArgument[]): string;
  /** The flags that keep it from stopping at a failure, whatever its settings say. Null to leave it as it is. */
  runAll(args: string[], manifest: string | null): { add: string[]; drop?: string[]; addLast?: boolean } | null;
  /** Files that the arguments of `report` refer to, by path. */
  reporterFiles?: Record<string, string>;
  /** A shell assignment without which it would not find those files. */
  reporterAssignment?: string;
  /** Turns whole lines of its report into what a person would expect to see. */
  toText?(text: string): string;
  /** A variable that gives it arguments, and so makes it write JUnit even where a script hides it. */
  junitVariable?: string;
  /** What follows `--` goes to the test program, so files are selected before it. */
  selectsBeforeDashes?: boolean;
  /** Selecting a file runs all the tests of its folder. */
  selectsFolders?: boolean;
  /** Its settings can make it measure coverage, which the command then does not show. */
  mayMeasureCoverage?: boolean;
  /** Where it has exit codes that mean these things alone. */
  exitCodes?: { testsFailed: number; noTests: number };
  /** For a runner that is told to exit with 0 after red tests: the line that it prints when that hides a failure. */
  hiddenFailure?: RegExp;
  /** It says nothing of a file that crashes after a failure. `tests` finds those that must then have been reported. */
  hidesCrashes?: { tests: SyntaxQuery; unlessFlag: RegExp };
}

/** A flag with its value, or a positional argument. */
export interface RunnerArgument {
  flag: string | null;
  value: string;
  raw: string;
}

export type ReportFormat = "tap" | "junit" | ((text: string, root: string) => Report);

export function flags(...raws: string[]): RunnerArgument[] {
  return raws.map((raw) => ({ flag: raw, value: "", raw }));
}

export function withoutFlags(args: RunnerArgument[], pattern: RegExp): RunnerArgument[] {
  return args.filter(({ flag }) => !pattern.test(flag ?? ""));
}

export function asPaths(files: string[]): string[] {
  return files.map((file) => `./${file}`);
}

/** For a runner that is started by exactly the words of its name. */
export function named(name: string): Pick<Runner, "name" | "startedBy"> {
  const words = name.split(" ");
  return { name, startedBy: (programs) => (words.every((word, at) => word === programs[at]) ? words.length : 0) };
}
