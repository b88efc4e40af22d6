import { iniSection, readToml, tableAt } from "../read-config";
import { asPaths, flags, named, type Runner, withoutFlags } from "../runner";
import { COVERAGE_UNMET, formatterMode, type ToolRules } from "../tool-rules";
import { REPORTER, REPORTER_FOLDER, REPORTER_VARIABLE } from "./unittest-reporter";

const pytest: Runner = {
  ...named("pytest"),
  files: /\.py$/,
  takesPaths: true,
  sharesProcess: true,
  switches: /^(-[qvxsl]+|-r\w+|--(quiet|verbose|exitfirst|doctest-modules|strict.*|no-.*|disable-.*|cov-branch))$/,
  format: "junit",
  report: (args, file) => [
    ...withoutFlags(args, /^--junit-?xml$/),
    ...flags(`--junitxml=${file}`, "--override-ini=junit_family=xunit1", "--continue-on-collection-errors"),
  ],
  junitVariable: "PYTEST_ADDOPTS",
  select: asPaths,
  // To pytest the last flag counts, and `-x` can hide in `-xvs`.
  runAll: (args) => ({ add: ["--maxfail=0"], addLast: !args.includes("--") }),
  mayMeasureCoverage: true,
  exitCodes: { testsFailed: 1, noTests: 5 },
};

/** What unittest shares with the runners that are built on it. */
const unittestBased = {
  files: /\.py$/,
  takesPaths: false,
  sharesProcess: true,
  switches: /^(-[qvbfc]+|--(quiet|verbose|buffer|failfast|catch|locals|no-?input|keepdb|reverse|force-color|no-.*))$/,
  format: "junit",
  // Labels are kept as if they were flags, since the reporter selects files among those that the labels find.
  report: (args, file) => [
    ...args.map((arg) => ({ ...arg, flag: arg.flag ?? arg.raw })),
    ...flags(`--unittest-report=${file}`),
  ],
  reporterFiles: { [`${REPORTER_FOLDER}/sitecustomize.py`]: REPORTER },
  reporterAssignment: `PYTHONPATH=${REPORTER_FOLDER}\${PYTHONPATH:+:$PYTHONPATH}`,
  select: (files) => files.map((file) => `--unittest-file=${file}`),
  runAll: () => ({ add: [], drop: ["-f"] }),
  mayMeasureCoverage: true,
  exitCodes: { testsFailed: 1, noTests: 5 },
} satisfies Partial<Runner>;

const unittest: Runner = {
  ...unittestBased,
  name: "unittest",
  startedBy: ([first, second]) => (first !== "unittest" ? 0 : second === "discover" ? 2 : 1),
  junitVariable: REPORTER_VARIABLE,
};

const django: Runner = {
  ...unittestBased,
  name: "Django",
  startedBy: ([first = "", second]) => (/^(manage\.py|django(-admin)?)$/.test(first) && second === "test" ? 2 : 0),
};

export const tools: ToolRules = {
  runners: [pytest, unittest, django],
  checkingModes: [
    // The flags outweigh `fix = true` in ruff's settings.
    { tool: /^ruff check$/, mends: /^--(no-)?fix(-only)?$/, checks: "--no-fix --no-fix-only" },
    formatterMode(/^(ruff format|black|isort)$/),
    { tool: /^pytest$/, mends: /^--snapshot-update$/ },
  ],
  keepGoingFlags: [],
  secondCauses: [
    [/^(FAIL|ERROR:) (Required test coverage|Coverage failure)/m, COVERAGE_UNMET],
    [/^!+ (stopping after \d+ failures|Interrupted: |_pytest\.outcomes\.Exit)/m, "pytest stopped before its last test"],
    [/^unittest stopped before its last test$/m, "unittest stopped before its last test"],
  ],
  settingsFiles: [
    [/^(pytest|tox|nox)$/, /^(\.?pytest\.(ini|toml|py)|(site|user)customize\.py|noxfile\.py|.*\.pth)$/],
    [/^(unittest|manage\.py|django(-admin)?)$/, /^((site|user)customize\.py|manage\.py|.*\.pth)$/],
    [/^flake8$/, /^\.flake8$/],
    [/^pyright$/, /^pyrightconfig\.json$/],
    [/^ty$/, /^ty\.toml$/],
    [/^ruff$/, /^\.?ruff\.toml$/],
    [/^mypy$/, /^\.?mypy\.ini$/],
  ],
  sharedSettings: {
    "pyproject.toml": {
      read(text) {
        const toml = readToml(text);
        const { pytest, ruff, mypy, tox, pyright, ty, pyrefly, black, isort, flake8 } = tableAt(toml, "tool");
        const plugins = tableAt(toml, "project", "entry-points").pytest11;
        const checkers = { ruff, mypy, pyright, ty, pyrefly, black, isort, flake8 };
        return { pytest: pytest || plugins ? [pytest, plugins] : undefined, tox, ...checkers };
      },
    },
    "setup.cfg": {
      read: (text) => ({
        pytest: iniSection(text, "tool:pytest")?.trim(),
        mypy: iniSection(text, "mypy")?.trim(),
        flake8: iniSection(text, "flake8")?.trim(),
      }),
    },
    "tox.ini": {
      read: (text) => ({
        pytest: iniSection(text, "pytest")?.trim(),
        flake8: iniSection(text, "flake8")?.trim(),
        tox: text,
      }),
      isForTools: true,
    },
  },
  runnerHooks: [
    [/(^|\/)(\.venv\/|_?pytest\/__\w+__\.py$)/],
    [/(^|\/)conftest\.py$/, /\bdef pytest_|\bpytest_(?!asyncio)\w+\s*=|collect_ignore|\b_pytest\b|atexit|_exit\(/],
    [/(^|\/)\w*settings\w*(\/\w+)?\.py$/, /\bTEST_RUNNER\b/],
    [/^(unittest\.py|unittest\/__\w+__\.py)$/],
  ],
};
