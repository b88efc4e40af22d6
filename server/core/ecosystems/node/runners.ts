import { asPaths, flags, named, type Runner, withoutFlags } from "../runner";
import { readJestJson } from "./read-jest-json";
import { JS_FILE, TOP_LEVEL_TESTS } from "./source";

const MOCHA_REPORTER_PATH = "/tmp/millwright-mocha-reporter.cjs";

/** mocha takes one reporter, so this one both prints as usual and writes the names. */
const MOCHA_REPORTER = `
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

const VITEST_REPORTER_PATH = "/tmp/millwright-vitest-reporter.mjs";

/** vitest's JSON calls an expected failure a pass. This runs first and marks it, by the hooks of old and new versions. */
const VITEST_REPORTER = `
function mark(task) {
  if (task.fails) task.meta = { ...task.meta, failsAsExpected: true };
  task.tasks?.forEach(mark);
}
export default class {
  onFinished(files = []) { files.forEach(mark); }
  onTestRunEnd(modules) { modules.forEach(({ task }) => mark(task)); }
}`;

const javascript = { files: JS_FILE, takesPaths: true, sharesProcess: false, select: asPaths };

const nodeTest: Runner = {
  ...javascript,
  name: "node --test",
  startedBy: ([program = "", ...rest]) => (/^(node|tsx)$/.test(program) && rest.includes("--test") ? 1 : 0),
  switches:
    /^--(test|test-(only|force-exit|update-snapshots)|no-.*|experimental-(?!loader).*|expose-gc|enable-.*|trace-.*)$/,
  format: "tap",
  report(args, file) {
    if (!args.some(({ flag }) => flag === "--test-reporter")) return [...flags("--test-reporter=tap"), ...args];
    const placed = args.some(({ flag }) => flag === "--test-reporter-destination");
    const added = ["--test-reporter=tap", `--test-reporter-destination=${file}`];
    if (!placed) added.push("--test-reporter-destination=stdout");
    return [...flags(...added), ...args];
  },
  runAll: () => ({ add: [] }),
  hidesCrashes: { tests: TOP_LEVEL_TESTS, unlessFlag: /^--test-(only|\w+-pattern)/ },
};

const tape: Runner = {
  ...javascript,
  ...named("tape"),
  sharesProcess: true,
  switches: /^--(no-only|strict)$/,
  format: "tap",
  report: (args) => args,
  runAll: () => ({ add: [] }),
};

const mocha: Runner = {
  ...javascript,
  name: "mocha",
  startedBy: ([program = ""]) => (/^_?mocha$/.test(program) ? 1 : 0),
  sharesProcess: true,
  switches: /^(-[bcCp]|--(recursive|exit|bail|check-leaks|colors?|parallel|forbid-.*|no-.*|full-trace|sort))$/,
  format: readJestJson,
  report: (args, file) => [
    ...withoutFlags(args, /^(-[RO]|--reporter(-options?)?)$/),
    ...flags(`--reporter=${MOCHA_REPORTER_PATH}`, `--reporter-option=file=${file}`),
  ],
  reporterFiles: { [MOCHA_REPORTER_PATH]: MOCHA_REPORTER },
  select: (files) => files,
  runAll: () => ({ add: ["--no-bail"], drop: ["-b"] }),
};

const jest: Runner = {
  ...javascript,
  ...named("jest"),
  takesPaths: false,
  switches:
    /^(-[ibu]|--(bail|updateSnapshot|ci|coverage|runInBand|verbose|silent|forceExit|passWithNoTests|json|no-.*))$/,
  format: readJestJson,
  report: (args, file) => [...withoutFlags(args, /^--(json|outputFile)$/), ...flags("--json", `--outputFile=${file}`)],
  select: (files) => ["--runTestsByPath", ...asPaths(files)],
  runAll: () => ({ add: ["--bail=0"], drop: ["-b"] }),
  mayMeasureCoverage: true,
};

const vitest: Runner = {
  ...javascript,
  name: "vitest",
  startedBy: ([program, next]) => (program !== "vitest" ? 0 : next === "run" ? 2 : 1),
  takesPaths: false,
  switches: /^--(run|coverage|silent|globals|passWithNoTests|typecheck|no-.*)$/,
  format: readJestJson,
  report: (args, file) => [
    ...withoutFlags(args, /^--(reporter|outputFile.*)$/),
    ...flags(
      `--reporter=${VITEST_REPORTER_PATH}`,
      "--reporter=default",
      "--reporter=json",
      `--outputFile.json=${file}`,
    ),
  ],
  reporterFiles: { [VITEST_REPORTER_PATH]: VITEST_REPORTER },
  select: (files) => files,
  runAll(args, manifest) {
    // Before 0.31, vitest cannot stop early and refuses `--bail`.
    if (/"vitest"\s*:\s*"[~^]?0\.([12]?\d|30)\b/.test(manifest ?? "")) return null;
    if (args.some((arg) => /^(--no-coverage|--coverage=.*|false)$/.test(arg))) return { add: ["--bail=0"] };
    // vitest checks no coverage threshold while a test is red, unless it is told to. It then refuses a bare `--coverage`.
    const enabled = args.includes("--coverage") ? ["--coverage.enabled=true"] : [];
    return { add: ["--bail=0", "--coverage.reportOnFailure=true", ...enabled], drop: ["--coverage"] };
  },
  mayMeasureCoverage: true,
};

export const runners = [nodeTest, tape, mocha, jest, vitest];
