import { asPaths, flags, named, type Runner, withoutFlags } from "../runner";
import { readAvaTap } from "./read-ava-tap";
import { readBunJunit } from "./read-bun-junit";
import { readJestJson } from "./read-jest-json";
import { JS_FILE, TOP_LEVEL_TESTS } from "./source";
import {
  JASMINE_REPORTER,
  JASMINE_REPORTER_PATH,
  PLAYWRIGHT_REPORTER,
  PLAYWRIGHT_REPORTER_PATH,
} from "./tap-reporters";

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
    /^--(watch|test|test-(only|force-exit|update-snapshots)|no-.*|experimental-(?!loader).*|expose-gc|enable-.*|trace-.*)$/,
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
  switches: /^(-[bcCpw]|--(watch|recursive|exit|bail|check-leaks|colors?|parallel|forbid-.*|no-.*|full-trace|sort))$/,
  format: readJestJson,
  report: (args, file) => [
    ...withoutFlags(args, /^(-[RO]|--reporter(-options?)?)$/),
    ...flags(`--reporter=${MOCHA_REPORTER_PATH}`, `--reporter-option=file=${file}`),
  ],
  reporterFiles: { [MOCHA_REPORTER_PATH]: MOCHA_REPORTER },
  select: (files) => files,
  runAll: () => ({ add: ["--no-bail"], drop: ["-b"] }),
};

const STARTS_JEST = /^(react-scripts|react-app-rewired|craco|tsdx|dts)$/;

const jest: Runner = {
  ...javascript,
  name: "jest",
  startedBy: ([program = "", next]) => (program === "jest" ? 1 : STARTS_JEST.test(program) && next === "test" ? 2 : 0),
  takesPaths: false,
  switches:
    /^(-[ibu]|--(watch(All)?|colors|detectOpenHandles|bail|updateSnapshot|ci|coverage|runInBand|verbose|silent|forceExit|passWithNoTests|json|no-.*))$/,
  format: readJestJson,
  // With few cores or files, jest runs tests in its own process, and a handle that one leaves open would keep it for ever.
  report: (args, file) => [
    ...withoutFlags(args, /^--(json|outputFile|forceExit|force-exit)$/),
    ...flags("--forceExit", "--json", `--outputFile=${file}`),
  ],
  select: (files) => ["--runTestsByPath", ...asPaths(files)],
  runAll: () => ({ add: ["--bail=0"], drop: ["-b"] }),
  mayMeasureCoverage: true,
};

const vitest: Runner = {
  ...javascript,
  name: "vitest",
  startedBy([program, ...rest]) {
    const length = program === "vitest" ? 1 : program === "vp" && rest[0] === "test" ? 2 : 0;
    return length > 0 && rest[length - 1] === "run" ? length + 1 : length;
  },
  takesPaths: false,
  switches: /^(-w|--(watch|run|coverage|silent|globals|passWithNoTests|typecheck|no-.*))$/,
  format: readJestJson,
  report: (args, file) => [
    ...withoutFlags(args, /^--(reporter|outputFile.*)$/).filter(({ raw }, at) => at > 0 || !/^(watch|dev)$/.test(raw)),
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

const bunTest: Runner = {
  ...javascript,
  ...named("bun test"),
  takesPaths: false,
  sharesProcess: true,
  switches: /^(-u|--(watch|bail|coverage|only|todo|update-snapshots|concurrent|randomize|dots|pass-with-no-tests))$/,
  format: readBunJunit,
  report: (args, file) => [
    ...withoutFlags(args, /^--reporter(-outfile)?$/),
    ...flags("--reporter=junit", `--reporter-outfile=${file}`),
  ],
  runAll: () => ({ add: [] }),
  mayMeasureCoverage: true,
};

const ava: Runner = {
  ...javascript,
  ...named("ava"),
  switches: /^(-[stuvw]|--(watch|serial|tap|verbose|fail-fast|update-snapshots|color|no-.*))$/,
  format: readAvaTap,
  dialectOf: "tap",
  report: (args) => [...flags("--tap"), ...withoutFlags(args, /^(-[tv]|--(tap|verbose))$/)],
  runAll: () => ({ add: ["--no-fail-fast"] }),
};

const tap: Runner = {
  ...javascript,
  name: "tap",
  startedBy: ([program, next]) => (program !== "tap" ? 0 : next === "run" ? 2 : 1),
  switches: /^(-[bBcCJw]|--(watch|bail|100|ts|jsx|cov|coverage|check-coverage|(no|allow|disable|show)-.*))$/,
  format: "tap",
  report: (args) => [...flags("--reporter=tap"), ...withoutFlags(args, /^(-R.*|--reporter)$/)],
  runAll: () => ({ add: ["--no-bail"], drop: ["-b"] }),
  mayMeasureCoverage: true,
};

const borp: Runner = {
  ...javascript,
  ...named("borp"),
  switches: /^(-[CowT]|--(watch|only|coverage|check-coverage|expose-gc|no-.*))$/,
  format: "tap",
  report: (args) => [...flags("--reporter=tap"), ...withoutFlags(args, /^(-r|--reporter)$/)],
  select: (files) => files,
  runAll: () => ({ add: [] }),
};

const jasmine: Runner = {
  ...javascript,
  ...named("jasmine"),
  sharesProcess: true,
  switches: /^--(color|no-color|fail-fast|verbose)$/,
  format: "tap",
  report: (args) => [...flags(`--reporter=${JASMINE_REPORTER_PATH}`), ...withoutFlags(args, /^--reporter$/)],
  reporterFiles: { [JASMINE_REPORTER_PATH]: JASMINE_REPORTER },
  runAll: () => ({ add: [] }),
};

const playwright: Runner = {
  ...javascript,
  ...named("playwright test"),
  takesPaths: false,
  switches: /^(-x|--(headed|ui|quiet|fully-parallel|forbid-only|pass-with-no-tests|fail-on-flaky-tests|no-deps))$/,
  format: "tap",
  // `--project` would take the files that follow it for more projects, so the reporter comes between them.
  report: (args) => [...withoutFlags(args, /^--reporter$/), ...flags(`--reporter=${PLAYWRIGHT_REPORTER_PATH}`)],
  reporterFiles: { [PLAYWRIGHT_REPORTER_PATH]: PLAYWRIGHT_REPORTER },
  select: (files) => files.map((file) => file.replace(/[^\w/.-]/g, "\\$&")),
  runAll: () => ({ add: ["--max-failures=0"], drop: ["-x"] }),
};

export const runners = [nodeTest, tape, mocha, jest, vitest, bunTest, ava, tap, borp, jasmine, playwright];
