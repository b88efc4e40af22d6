import { posix } from "node:path";
import type { Gate } from "@/server/core/settings/repo-settings";
import type { ProjectFolder } from "../../ecosystem";
import { baseName, within } from "../../paths";
import { callOf, type Step } from "../tasks/task";
import { type DeclaredList, holds } from "./declared-lists";
import { commandWith, existsIn, ownArguments } from "./own-arguments";
import type { ProjectStep } from "./project-steps";

/** The project's main suite. `step` is where the project itself runs it, if that is known. */
export interface Suite {
  gate: Gate;
  step?: ProjectStep;
}

export const TEST_SCRIPT = /(^|\/)run_?tests\.py$/;
const DJANGO_TEST_SETTINGS = /^((?!tests?\/)\w+\/settings[/_]test(?:s|ing)?)\.py$/;
const RUNNER = /^(pytest|py\.test|unittest|manage\.py|django(-admin)?|run_?tests\.py)$/;
/** These say how results are shown or stored, or share the suite among CI's machines. */
const REPORTING =
  /^(-[vqsxlf]+|-r\w*|--(verbose|verbosity|quiet|(no-)?cov.*|junit.*|color|durations.*|basetemp|tb|showlocals|html|self-contained-html|.*report.*|md|emoji|maxfail|exitfirst|failfast|splits|group|shard.*|cache-clear|timing))$/;
const TAKES_PATH =
  /^(-[cmkpost]|--(cov|cov-config|ignore.*|deselect|rootdir|confcutdir|pythonpath|.*-directory|config-file))$/;
const OTHER_SUITE =
  /e2e|bench|codspeed|integration|functional|smoke|examples?\b|docs?\b|mypy|pyright|typing|selenium|playwright|--(collect-only|co|version|help)\b/i;
const NETWORK_MARKER = /(?:^[ \t]+|["'])((?:requires?_|needs?_)?(?:network|internet|online))(?::|["']|\r?$)/m;

export function runsTests(step: Step): boolean {
  const [program = "", action] = callOf(step, RUNNER) ?? [];
  return program !== "" && (!/manage\.py$|django(-admin)?$/.test(program) || action === "test");
}

export function findSuite(
  project: ProjectFolder,
  steps: ProjectStep[],
  lists: DeclaredList[],
  isBuilt: boolean,
): Suite {
  // The project's own set-up may not install the plugin that a flag needs.
  const lacksPlugin = ({ start }: { start: string[] }): boolean =>
    PLUGINS.some(([sign, plugin]) => sign.test(start.join(" ")) && project.declaredSetup?.includes(plugin) === false);
  const calls = steps
    .filter(runsTests)
    .flatMap((step) => readCall(step, project) ?? [])
    .map((call) =>
      call.start.includes("pytest") && lacksPlugin(call) ? { ...call, start: ["python", "-m", "pytest"] } : call,
    );
  const [main] = calls.toSorted((a, b) => a.narrowness - b.narrowness);
  // Code under src/ that is not installed cannot be imported otherwise.
  const path = !isBuilt && project.paths.some((each) => /^src\/.*\.py$/.test(each)) && { PYTHONPATH: "src" };
  const gateOf = (words: string[], cwd?: string, env?: ProjectStep["env"]): Suite["gate"] => ({
    name: "test",
    run: commandWith({ ...(!cwd && path), ...env }, offline(words, project)),
    ...(cwd && { cwd }),
  });
  if (!main || main.narrowness >= 4) {
    const { words, cwd } = usualCall(project, lists);
    return { gate: gateOf(words, cwd) };
  }
  // CI may run one suite in parts.
  const parts = calls.filter(
    ({ step, start, narrowness }) =>
      narrowness === main.narrowness && step.source === main.step.source && start.join() === main.start.join(),
  );
  const labels = main.start.includes("pytest") ? [...new Set(parts.flatMap((part) => part.labels))] : main.labels;
  const { step } = main;
  return { gate: gateOf([...main.start, ...labels], step.cwd, step.env), step };
}

/** A gate has no network, so it leaves out the tests that the project marks as needing one. */
function offline(words: string[], project: ProjectFolder): string[] {
  const settings = pytestSettings(project);
  const marker = /^markers\s*=/m.test(settings) && NETWORK_MARKER.exec(settings)?.[1];
  const choosesMarkers = /(^|[\s"'=])-m/.test([...words.slice(2), settings].join(" "));
  return marker && words[2] === "pytest" && !choosesMarkers ? [...words, "-m", `not ${marker}`] : words;
}

/** `narrowness` is higher the less likely it is that the call runs the whole main suite. */
function readCall(
  step: ProjectStep,
  project: ProjectFolder,
): { step: ProjectStep; start: string[]; labels: string[]; narrowness: number } | null {
  const [program = "", ...args] = callOf(step, RUNNER) ?? [];
  const exists = existsIn(project.paths, step.cwd);
  const name = baseName(program);
  if (name.endsWith(".py") && !exists(program)) return null;
  const actions = /^(test|discover)$/.test(args[0] ?? "") && !/^py/.test(name) ? args.splice(0, 1) : [];
  const switches = /^(-[vqsxlfb]+|-r\w+|--(verbose|no-?input|keepdb|failfast|buffer|pyargs|strict.*|doctest-modules))$/;
  const { flags, paths } = ownArguments(args, { unwanted: REPORTING, takesPath: TAKES_PATH, exists, switches });
  const module = name.startsWith("py") ? "pytest" : name.replace("-admin", "");
  const script = posix.join(step.cwd ?? "", program);
  const start =
    TEST_SCRIPT.test(program) && !step.cwd && args.length === 0
      ? insteadOf(script, project)
      : name.endsWith(".py")
        ? ["python", program]
        : ["python", "-m", module];
  const labels = module === "pytest" && !flags.includes("--pyargs") ? paths.filter(exists) : paths;
  const selection = flags.join(" ");
  const narrowness =
    (OTHER_SUITE.test(
      [
        ...labels,
        step.source,
        ...flags.filter((flag) => /^--(co|version|help|codspeed|benchmark-only)/.test(flag)),
      ].join(" "),
    )
      ? 4
      : 0) +
    (/(^| )(-[km]|--tag)[ =](?!\(?not )/.test(selection) ? 4 : 0) +
    (labels.some((label) => label.endsWith(".py")) && module === "pytest" ? 2 : 0);
  return { step, start: [...start, ...actions, ...flags], labels, narrowness };
}

/** A script that only starts a runner is passed over, since a runner that is called directly can run single files. */
function insteadOf(script: string, { read }: ProjectFolder): string[] {
  const text = read(script) ?? "";
  const settings = /DJANGO_SETTINGS_MODULE["']\s*(?:\]\s*=|,)\s*["']([\w.]+)["']/.exec(text)?.[1];
  const label = /\.run_tests\(\s*\[["']([\w.]+)["']\]\s*\)/.exec(text)?.[1];
  const isPlain = text.length < 1_000 && !script.includes("/") && !/sys\.path|warnings|chdir/.test(text);
  if (isPlain && settings && label) return ["python", "-m", "django", "test", `--settings=${settings}`, label];
  return /\bpytest\.main\(/.test(text) && !/django/i.test(text) ? ["python", "-m", "pytest"] : ["python", script];
}

/** How such a project is tested where nothing says so. */
function usualCall(project: ProjectFolder, lists: DeclaredList[]): { words: string[]; cwd?: string } {
  const { paths } = project;
  const usesPytest =
    lists.some((list) => holds(list, "pytest-django")) ||
    /DJANGO_SETTINGS_MODULE/.test(pytestSettings(project)) ||
    paths.some((path) => baseName(path) === "conftest.py");
  const [manage] = paths
    .filter(
      (path) =>
        /^([\w-]+\/)?manage\.py$/.test(path) &&
        !/^(examples?|demo|sandbox|docs)/.test(path) &&
        /django/i.test(project.read(path) ?? ""),
    )
    .sort((a, b) => a.length - b.length);
  const script = paths.find((path) => TEST_SCRIPT.test(path) && /^(tests?\/)?[^/]+$/.test(path));
  if (!usesPytest && script) return { words: insteadOf(script, project) };
  if (!usesPytest && manage) {
    const cwd = manage.replace(/\/?manage\.py$/, "");
    const module = paths.map((path) => DJANGO_TEST_SETTINGS.exec(within(cwd, path) ?? "")?.[1]).find(Boolean);
    const settings = module ? [`--settings=${module.replaceAll("/", ".")}`] : [];
    return { words: ["python", "manage.py", "test", ...settings], cwd };
  }
  const found = paths.some((each) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(each));
  // Older packages keep their tests in files that pytest does not look for.
  const named = found ? [] : paths.filter((each) => /^([^/]+\/)?tests?\.py$|^tests?\/test[^/]*\.py$/.test(each));
  return { words: ["python", "-m", "pytest", ...named] };
}

function pytestSettings({ read }: ProjectFolder): string {
  const sections = ["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml"].flatMap(
    (file) => read(file)?.split(/^(?=\[)/m) ?? [],
  );
  return sections
    .filter((section) => /^\[(tool[.:])?pytest\b/.test(section))
    .join("\n")
    .replace(/(^|\s)#.*/g, "");
}

/** By what a command or pytest's settings hold, the plugin without which pytest refuses them. */
const PLUGINS: [RegExp, string][] = [
  [/--cov\b/, "pytest-cov"],
  [/(^|[\s"'])(-n ?(\d|auto|logical)|-n["']|--(numprocesses|dist)\b)/, "pytest-xdist"],
  [/--timeout\b|^timeout\s*=/m, "pytest-timeout"],
  [/DJANGO_SETTINGS_MODULE|--(ds|reuse-db|no-?migrations)\b/, "pytest-django"],
  [/asyncio[_-]mode/, "pytest-asyncio"],
];

/** The packages that these commands need in order to run tests. */
export function testPackages(commands: string, project: ProjectFolder): string[] {
  if (!commands.includes("pytest")) return [];
  const text = `${commands
    .split("\n")
    .filter((line) => line.includes("pytest"))
    .join("\n")}\n${pytestSettings(project)}`;
  return ["pytest", ...PLUGINS.flatMap(([sign, plugin]) => (sign.test(text) ? plugin : []))];
}
