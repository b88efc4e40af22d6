import type { Gate } from "@/server/core/settings/repo-settings";
import type { ProjectFolder } from "../../ecosystem";
import { baseName } from "../../paths";
import { iniSection, readToml, tableAt } from "../../read-config";
import { callOf, type Step } from "../tasks/task";
import { commandWith, existsIn, ownArguments } from "./own-arguments";
import type { ProjectStep } from "./project-steps";

/** A lint, format or type gate. `step` is where the project itself runs the tool, if that is known. */
export interface Check {
  gate: Gate;
  tool: string;
  step?: ProjectStep;
}

interface Checker {
  kind: "lint" | "format" | "types";
  /** The tool, which is also its package, and its action. */
  start: string[];
  /** The files whose presence shows that the project uses it. Where there are any, so does its table in pyproject.toml. */
  files?: string[];
  /** The setting that lists what it checks. Without this, it checks the whole folder unasked. */
  listsFiles?: string;
}

const CHECKERS: Checker[] = [
  { kind: "lint", start: ["ruff", "check"], files: ["ruff.toml", ".ruff.toml"] },
  { kind: "lint", start: ["flake8"], files: [".flake8"] },
  { kind: "format", start: ["ruff", "format"] },
  { kind: "format", start: ["black"] },
  { kind: "format", start: ["isort"] },
  { kind: "types", start: ["mypy"], files: ["mypy.ini", ".mypy.ini"], listsFiles: "files|packages|modules" },
  { kind: "types", start: ["pyright"], files: ["pyrightconfig.json"] },
  { kind: "types", start: ["basedpyright"] },
  { kind: "types", start: ["ty", "check"], files: ["ty.toml"] },
  { kind: "types", start: ["pyrefly", "check"] },
];
export const CHECKER_NAMES = [...new Set(CHECKERS.map(({ start }) => start[0] as string))];

/** These mend files, need the network, or print for a forge. */
const UNWANTED =
  /^--(fix(-only)?|unsafe-fixes|show-fixes|exit-non-zero-on-.*|output-format|format|count|statistics|diff|color|check(-only)?|install-types|non-interactive|cache-dir|.*-report|junit-xml|verbose|force-exclude)$/;
const TAKES_PATH =
  /^(-[pm]|--(config.*|(extend-)?exclude|skip|project|package|module|settings.*|src|cache-dir|.*-report))$/;
const SWITCHES =
  /^--(strict|check(-only)?|diff|fix|count|statistics|show-.*|no-.*|exit-.*|ignore-missing-imports|scripts-are-modules|(install|check)-.*|non-interactive)$/;
const CHECKS_NOTHING = /^--(exit-zero|version|help|verifytypes|watch)$/;

function argumentsOf(step: Step, { start: [tool = "", action] }: Checker): string[] | null {
  const [program, ...args] = callOf(step, new RegExp(`^${tool}$`)) ?? [];
  if (!program || args.some((arg) => CHECKS_NOTHING.test(arg))) return null;
  return !action ? args : args[0] === action ? args.slice(1) : null;
}

export function runsCheck(step: Step): boolean {
  return CHECKERS.some((checker) => argumentsOf(step, checker));
}

export function findChecks(project: ProjectFolder, steps: ProjectStep[]): Check[] {
  const run = CHECKERS.map((checker) => ({ checker, check: asProjectRuns(checker, project, steps) }));
  const found = run.flatMap(({ checker, check }) => {
    // Settings that are left over from a tool which another has replaced, or are there for editors, make no gate.
    const ofKind = run.flatMap((other) => (other.checker.kind === checker.kind && other.check) || []);
    // Nor does an old recipe, whose linter would hold the code to rules that nobody keeps.
    if (checker.kind === "lint" && check?.step.isByHand && ofKind.some(({ step }) => !step.isByHand)) return [];
    const usual = ofKind.length > 0 ? null : asConfigured(checker, project);
    const chosen = check ?? (usual && { run: usual, step: undefined });
    return chosen ? [{ ...chosen, kind: checker.kind, tool: checker.start[0] as string }] : [];
  });
  return found.map(({ run, step, kind, tool }, at) => {
    const name = found.findIndex((other) => other.kind === kind) === at ? kind : `${kind}:${tool}`;
    return { gate: { name, run, ...(step?.cwd && { cwd: step.cwd }) }, tool, step };
  });
}

function asProjectRuns(
  checker: Checker,
  project: ProjectFolder,
  steps: ProjectStep[],
): { run: string; step: ProjectStep } | null {
  const calls = steps.flatMap((step) => {
    const args = argumentsOf(step, checker);
    if (!args) return [];
    const exists = existsIn(project.paths, step.cwd);
    const { flags, paths } = ownArguments(args, {
      unwanted: UNWANTED,
      takesPath: TAKES_PATH,
      exists,
      switches: SWITCHES,
    });
    const known = paths.filter(exists);
    // CI may work out the files as it runs.
    const isUnknown = known.length === 0 && (paths.length > 0 || args.some((arg) => arg.includes("$")));
    const scope =
      isUnknown || (known.join() === "." && checker.listsFiles && step.source.startsWith("hook"))
        ? usualScope(checker, project)
        : known;
    // ruff checks a path that it is given even if its settings exclude it.
    const own = [
      checker.kind === "format" && "--check",
      args.includes("--force-exclude") || (checker.start[0] === "ruff" && step.source.startsWith("hook"))
        ? scope.join() !== "." && "--force-exclude"
        : false,
    ];
    return [
      {
        step,
        scope: scope.join(),
        run: commandWith(step.env, [...checker.start, ...own.filter((flag) => flag !== false), ...flags, ...scope]),
      },
    ];
  });
  const [first] = calls;
  if (!first) return null;
  // One source may check several sets of files, each perhaps for several versions of Python.
  const together = calls.filter(
    ({ step, scope }, at) =>
      step.source === first.step.source && calls.findIndex((other) => other.scope === scope) === at,
  );
  return {
    step: first.step,
    run: together
      .slice(0, 5)
      .map(({ run }) => run)
      .join(" && "),
  };
}

function settingsOf({ start: [tool = ""], files = [] }: Checker, { paths, read }: ProjectFolder): string | undefined {
  const table = tableAt(readToml(read("pyproject.toml")), "tool")[tool];
  const own = files.find((file) => paths.includes(file));
  const shared = ["setup.cfg", "tox.ini"].map((file) => iniSection(read(file), tool)).find(Boolean);
  if (own) return read(own) ?? "";
  return table
    ? Object.keys(tableAt(table))
        .map((key) => `${key} =`)
        .join("\n")
    : shared;
}

function asConfigured(checker: Checker, project: ProjectFolder): string | null {
  if (!checker.files || settingsOf(checker, project) === undefined) return null;
  return commandWith({}, [...checker.start, ...usualScope(checker, project)]);
}

/** mypy gives up on a whole folder in which two scripts share a name, so it gets the project's packages. */
function usualScope(checker: Checker, project: ProjectFolder): string[] {
  if (!checker.listsFiles) return checker.kind === "types" ? [] : ["."];
  if (new RegExp(`^(${checker.listsFiles})\\s*=`, "m").test(settingsOf(checker, project) ?? "")) return [];
  const tops = project.paths
    .filter((path) => /^(src\/.*\.py|\w+\/__init__\.py)$/.test(path))
    .map((path) => path.split("/")[0] as string);
  const packages = [...new Set(tops)].filter((name) => !/^(tests?|testing|docs?|examples?)$/.test(baseName(name)));
  return packages.length > 0 ? packages : ["."];
}
