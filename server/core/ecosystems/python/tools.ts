import { iniSection, readToml, tableAt } from "../read-config";
import { asPaths, flags, named, type Runner, withoutFlags } from "../runner";
import { COVERAGE_UNMET, formatterMode, type ToolRules } from "../tool-rules";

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

export const tools: ToolRules = {
  runners: [pytest],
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
  ],
  settingsFiles: [
    [/^(pytest|tox|nox)$/, /^(\.?pytest\.(ini|toml|py)|(site|user)customize\.py|noxfile\.py|.*\.pth)$/],
    [/^ruff$/, /^\.?ruff\.toml$/],
    [/^mypy$/, /^\.?mypy\.ini$/],
  ],
  sharedSettings: {
    "pyproject.toml": {
      read(text) {
        const toml = readToml(text);
        const { pytest, ruff, mypy, tox } = tableAt(toml, "tool");
        const plugins = tableAt(toml, "project", "entry-points").pytest11;
        return { pytest: pytest || plugins ? [pytest, plugins] : undefined, ruff, mypy, tox };
      },
    },
    "setup.cfg": {
      read: (text) => ({ pytest: iniSection(text, "tool:pytest")?.trim(), mypy: iniSection(text, "mypy")?.trim() }),
    },
    "tox.ini": { read: (text) => ({ pytest: iniSection(text, "pytest")?.trim(), tox: text }), isForTools: true },
  },
  runnerHooks: [
    [/(^|\/)(\.venv\/|_?pytest\/__\w+__\.py$)/],
    [/(^|\/)conftest\.py$/, /\bdef pytest_|\bpytest_(?!asyncio)\w+\s*=|collect_ignore|\b_pytest\b|atexit|_exit\(/],
  ],
};
