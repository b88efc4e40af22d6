import { JS_FILE } from "./test-paths";

export type ReportFormat = "tap" | "junit" | "jest-json" | "go-json" | "cargo";

/** A flag with its value, or a positional argument. */
export interface Argument {
  flag: string | null;
  value: string;
  raw: string;
}

interface Runner {
  /** The files that it can run. */
  files: RegExp;
  /** Flags known to take no value. Any other is taken to own the next word, which at worst runs more tests. */
  switches: RegExp;
  /** Its positional arguments are paths, rather than patterns for names. */
  takesPaths: boolean;
  /** Its test files share a process, so one can tamper with another. */
  sharesProcess: boolean;
  /** The arguments that make it name its tests, in `file` or, if `inFile` is false, on standard output. */
  report(args: Argument[], file: string): { args: Argument[]; format: ReportFormat; inFile: boolean };
  /** The arguments that select these test files. */
  select(files: string[]): string[];
}

export const MOCHA_REPORTER_PATH = "/tmp/millwright-mocha-reporter.cjs";

/** mocha takes one reporter, so this one both prints as usual and writes the names. */
export const MOCHA_REPORTER = `
const { reporters } = require(require.resolve("mocha", { paths: [require.main.path, process.cwd()] }));
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const testResults = [];
    const note = (status) => (test, error) => {
      const result = { ancestorTitles: test.titlePath().slice(0, -1), title: test.title, status };
      if (error) result.failureMessages = [String(error.stack || error)];
      testResults.push({ name: test.file || "", assertionResults: [result] });
    };
    runner.on("pass", note("passed")).on("fail", note("failed")).on("pending", note("skipped"));
    runner.on("end", () => require("fs").writeFileSync(options.reporterOption.file, JSON.stringify({ testResults })));
  }
};`;

const flags = (...raws: string[]): Argument[] => raws.map((raw) => ({ flag: raw, value: "", raw }));
const without = (args: Argument[], pattern: RegExp): Argument[] => args.filter(({ flag }) => !pattern.test(flag ?? ""));
const asPaths = (files: string[]): string[] => files.map((file) => `./${file}`);
const javascript = { files: JS_FILE, takesPaths: true, sharesProcess: false, select: asPaths };

export const RUNNERS = {
  node: {
    ...javascript,
    switches:
      /^--(test|test-(only|force-exit|update-snapshots)|no-.*|experimental-(?!loader).*|expose-gc|enable-.*|trace-.*)$/,
    report(args, file) {
      const reporters = args.filter(({ flag }) => flag === "--test-reporter");
      if (reporters.length === 0)
        return { args: [...flags("--test-reporter=tap"), ...args], format: "tap", inFile: false };
      const placed = args.some(({ flag }) => flag === "--test-reporter-destination");
      const added = ["--test-reporter=tap", `--test-reporter-destination=${file}`];
      if (!placed) added.push("--test-reporter-destination=stdout");
      return { args: [...flags(...added), ...args], format: "tap", inFile: true };
    },
  },
  tape: {
    ...javascript,
    sharesProcess: true,
    switches: /^--(no-only|strict)$/,
    report: (args) => ({ args, format: "tap", inFile: false }),
  },
  mocha: {
    ...javascript,
    sharesProcess: true,
    switches: /^(-[bcCp]|--(recursive|exit|bail|check-leaks|colors?|parallel|forbid-.*|no-.*|full-trace|sort))$/,
    report: (args, file) => ({
      args: [
        ...without(args, /^(-[RO]|--reporter(-options?)?)$/),
        ...flags(`--reporter=${MOCHA_REPORTER_PATH}`, `--reporter-option=file=${file}`),
      ],
      format: "jest-json",
      inFile: true,
    }),
    select: (files) => files,
  },
  jest: {
    ...javascript,
    takesPaths: false,
    switches:
      /^(-[ibu]|--(bail|updateSnapshot|ci|coverage|runInBand|verbose|silent|forceExit|passWithNoTests|json|no-.*))$/,
    report: (args, file) => ({
      args: [...without(args, /^--(json|outputFile)$/), ...flags("--json", `--outputFile=${file}`)],
      format: "jest-json",
      inFile: true,
    }),
    select: (files) => ["--runTestsByPath", ...asPaths(files)],
  },
  vitest: {
    ...javascript,
    takesPaths: false,
    switches: /^--(run|coverage|silent|globals|passWithNoTests|typecheck|no-.*)$/,
    report: (args, file) => ({
      args: [
        ...without(args, /^--(reporter|outputFile.*)$/),
        ...flags("--reporter=default", "--reporter=json", `--outputFile.json=${file}`),
      ],
      format: "jest-json",
      inFile: true,
    }),
    select: (files) => files,
  },
  pytest: {
    files: /\.py$/,
    takesPaths: true,
    sharesProcess: true,
    switches: /^(-[qvxsl]+|-r\w+|--(quiet|verbose|exitfirst|doctest-modules|strict.*|no-.*|disable-.*|cov-branch))$/,
    report: (args, file) => ({
      args: [...without(args, /^--junit-?xml$/), ...flags(...pytestFlags(file))],
      format: "junit",
      inFile: true,
    }),
    select: asPaths,
  },
  go: {
    files: /_test\.go$/,
    takesPaths: false,
    sharesProcess: true,
    switches: /^--?(v|race|cover|short|json|failfast|trimpath|a|x)$/,
    report: (args) => ({ args: [...flags("-json"), ...without(args, /^--?json$/)], format: "go-json", inFile: false }),
    select: (files) => [...new Set(files.map((file) => `./${file.replace(/[^/]*$/, "")}`))],
  },
  cargo: {
    files: /\.rs$/,
    takesPaths: false,
    sharesProcess: false,
    switches: /^(-[qv]|--|--(quiet|offline|locked|frozen|release|workspace|all|all-.*|no-.*|lib|tests|nocapture))$/,
    report: (args) => ({
      args: without(args, /^(-q|--(quiet|no-?capture))$/),
      format: "cargo",
      inFile: false,
    }),
    select: (files) => files.flatMap((file) => ["--test", /([^/]+)(\/main)?\.rs$/.exec(file)?.[1] ?? file]),
  },
} satisfies Record<string, Runner>;

export type RunnerName = keyof typeof RUNNERS;

export function pytestFlags(file: string): string[] {
  return [`--junitxml=${file}`, "--override-ini=junit_family=xunit1", "--continue-on-collection-errors"];
}
