import { asList, asText } from "@/server/core/ci/ci-job";
import { listHooks } from "@/server/core/ci/pre-commit";
import { installStep, type ProjectFiles, stepsIn, type Task } from "../tasks/task";

export const HOOK_SOURCE = "hook ";

/** By a hook's id, its command. Its first word is its package, whose version is the hook's revision. */
const PUBLISHED_HOOKS = new Map([
  ["ruff", "ruff check"],
  ["ruff-check", "ruff check"],
  ["ruff-format", "ruff format"],
  ["black-jupyter", "black"],
  ["ty", "ty check"],
  ...["black", "isort", "flake8", "mypy", "pyright"].map((id): [string, string] => [id, id]),
]);
const TOOL = /^(ruff|black|isort|flake8|mypy|(based)?pyright|ty|pyrefly)$/;
const MYPY_HOOK_ARGS = ["--ignore-missing-imports", "--scripts-are-modules"];
const MAX_PATHS = 30;

/** The hooks of pre-commit that check Python, each as the commands that would do the same on the whole project. */
export function hookSteps(project: ProjectFiles): Task[] {
  return listHooks(project).flatMap(({ id, hook, isLocal, stages, version, filters }) => {
    const command = isLocal ? asText(hook.entry) : PUBLISHED_HOOKS.get(id);
    const [step] = stepsIn(command ?? "");
    if (!step?.words.some((word) => TOOL.test(word)) || stages.join() === "manual") return [];
    const pin = version ? [`${step.words[0]}==${version}`] : [];
    const requirements = [...pin, ...asList(hook.additional_dependencies).map(asText)];
    const args =
      hook.args === undefined && pin.length > 0 && id === "mypy" ? MYPY_HOOK_ARGS : asList(hook.args).map(asText);
    const isGivenFiles = hook.pass_filenames !== "false" && id !== "ty";
    const paths = isGivenFiles ? pathsGiven(project.paths, filters) : [];
    if (!paths) return [];
    const words = [...step.words, ...args, ...paths];
    const install = requirements.length > 0 ? [installStep({ requirements, extras: [], groups: [] })] : [];
    return [{ name: HOOK_SOURCE + id, steps: [...install, { ...step, words }] }];
  });
}

/** The fewest folders and files that hold just the Python files which the filters let through. Null if there are none. */
function pathsGiven(paths: string[], filters: Record<string, unknown>[]): string[] | null {
  const tests = filters.map(({ files, exclude }) => [
    matcherOf(asText(files), true),
    matcherOf(asText(exclude), false),
  ]);
  const isGiven = (path: string): boolean =>
    tests.every(([included, excluded]) => included?.(path) && !excluded?.(path));
  const sources = paths.filter((path) => /\.pyi?$/.test(path));
  const startsOf = (path: string): string[] => path.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));
  const mixed = new Set(sources.filter((path) => !isGiven(path)).flatMap(startsOf));
  if (mixed.size === 0) return ["."];
  const covering = [...new Set(sources.flatMap((path) => startsOf(path).find((start) => !mixed.has(start)) ?? []))];
  if (covering.length === 0) return null;
  return covering.length <= MAX_PATHS ? covering : [...new Set(covering.map((path) => path.split("/")[0] as string))];
}

/** A repository's pattern could take for ever to match, so one that repeats a group, or much else, is not used. */
function matcherOf(pattern: string, otherwise: boolean): (path: string) => boolean {
  const source = pattern.includes("(?x)") ? pattern.replace(/\(\?x\)|#.*|\s/g, "") : pattern.trim();
  const isCostly = (choice: string): boolean => (choice.match(/[*+?]/g) ?? []).length > 3;
  const groups = source.match(/\(/g) ?? [];
  if (!source || /\)[*+{]|\{\d/.test(source) || groups.length > 4 || source.split("|").some(isCostly))
    return () => otherwise;
  try {
    const expression = new RegExp(source);
    return (path) => expression.test(path.slice(0, 200));
  } catch {
    return () => otherwise;
  }
}
