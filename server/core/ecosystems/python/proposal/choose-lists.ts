import { nameOf, normalName, withoutLowerBound } from "../manifest";
import type { Check } from "./check-gates";
import { type DeclaredList, holds } from "./declared-lists";
import { mergeNeeds, type Needs } from "./needs";
import { OTHER_PURPOSE } from "./project-steps";

/** What set-up installs. */
export interface Selection extends Pick<Needs, "constraints" | "folders" | "requirements"> {
  lists: DeclaredList[];
  /** Versions of checkers and their plugins. They are installed last, as their hooks do not share an environment with the tests. */
  pins: string[];
}

const FOR_TESTS =
  /^(tests?|testing)$|^(tests?\/requirements|(requirements[-_./]tests?(ing)?|tests?[-_]requirements))\.txt$/i;
const FOR_DEVELOPMENT =
  /^(dev|develop(ment)?)$|^(requirements[-_./](dev|develop(ment)?|local)|dev[-_]requirements)\.txt$/i;
const FOR_CHECKS = /lint|typ(e|ing)|mypy|pyright|style|check|quality|format/i;
const FOR_RUNNING = ["requirements.txt", "requirements/base.txt", "requirements/common.txt"];
/** By a checker, the packages that extend it. */
const EXTENSIONS = new Map([
  ["mypy", /^types-|-stubs$|mypy/],
  ["pyright", /^types-|-stubs$/],
  ["flake8", /^flake8-|^pep8-naming$/],
]);

export function chooseLists(options: {
  lists: DeclaredList[];
  paths: string[];
  forTests: Needs;
  forChecks: { tool: Check["tool"]; needs: Needs; isHook: boolean }[];
  testPackages: string[];
  /** The gates are the project's own, so what CI installs for its tests may not be enough. */
  mayUseAnyTool: boolean;
  isLocked: boolean;
}): Selection {
  const { lists, paths, forTests, forChecks, isLocked } = options;
  const named = (needs: Needs): DeclaredList[] => {
    const isNamed = (names: string[], { name }: DeclaredList): boolean =>
      names.some((each) => normalName(each) === normalName(name)) || (names.includes("*") && !OTHER_PURPOSE.test(name));
    const files = needs.files.filter((path) => paths.includes(path));
    return [
      ...lists.filter((list) =>
        isNamed({ extra: needs.extras, group: needs.groups, main: [], file: [] }[list.kind], list),
      ),
      ...files.map(
        (name): DeclaredList => lists.find((list) => list.name === name) ?? { kind: "file", name, requirements: [] },
      ),
    ];
  };
  // A lockfile's project may keep exported lists, which would only repeat it.
  const usable = lists.filter(({ kind }) => kind !== "file" || !isLocked);
  const stated = options.mayUseAnyTool ? [] : named(forTests);
  // Where the project says which files it installs, others may be for other occasions and disagree with them.
  const byName = (name: RegExp): DeclaredList[] =>
    usable.filter(
      (list) => name.test(list.name) && !(list.kind === "file" && stated.some(({ kind }) => kind === "file")),
    );
  const forRunning = FOR_RUNNING.flatMap((name) => usable.filter((list) => list.name === name)).slice(0, 1);
  const chosen = new Set([
    ...lists.filter(({ kind }) => kind === "main"),
    ...forRunning,
    ...named(forTests),
    ...byName(FOR_TESTS),
  ]);
  // Lists for development hold much that tests do not need, so they are a last resort.
  if (stated.length + byName(FOR_TESTS).length === 0) for (const list of byName(FOR_DEVELOPMENT)) chosen.add(list);

  // A declared gate such as `make lint` does not say which tools it starts.
  if (options.mayUseAnyTool && isLocked)
    for (const list of byName(/^(lint(ing)?|typ(es|ing))$/)) if (list.kind === "group") chosen.add(list);

  const has = (name: string): boolean => [...chosen].some((list) => holds(list, name));
  const requirements = [...forTests.requirements];
  const pins: string[] = [];
  const provide = (name: string, isWhole: (list: DeclaredList) => boolean): void => {
    if (has(name) || [...requirements, ...pins].some((each) => nameOf(each) === name)) return;
    const declaring = usable.filter((list) => holds(list, name) && !OTHER_PURPOSE.test(list.name));
    const [list] = declaring.toSorted(
      (a, b) => Number(isWhole(b)) - Number(isWhole(a)) || a.requirements.length - b.requirements.length,
    );
    if (list && (isLocked || isWhole(list))) return void chosen.add(list);
    const isRelated = (each: string): boolean =>
      nameOf(each) === name || EXTENSIONS.get(name)?.test(nameOf(each)) === true;
    requirements.push(
      ...(list?.requirements.filter(isRelated).map((each) => each.replace(/\s*(\\|--hash).*/, "")) ?? [name]),
    );
  };
  for (const name of options.testPackages) provide(name, () => true);
  for (const { needs, isHook } of forChecks) (isHook ? pins : requirements).push(...needs.requirements);
  for (const { tool, needs } of forChecks) {
    // A linter reads only the code, while a type checker reads what that imports too.
    const readsImports = !/^(ruff|black|isort|flake8)$/.test(tool);
    if (readsImports || isLocked) for (const list of named(needs)) chosen.add(list);
    provide(tool, (list) => readsImports && FOR_CHECKS.test(list.name));
  }

  // A list's own version of a package wins, and a version from one cell of a matrix only sets a limit.
  const isListed = (name: string): boolean =>
    [...chosen].some((list) => (list.kind !== "main" || isLocked) && holds(list, name));
  const firsts = (all: string[]): string[] => {
    const pinnedFirst = all.toSorted((a, b) => Number(b.includes("==")) - Number(a.includes("==")));
    return [...new Set(all)].filter((each) => pinnedFirst.find((other) => nameOf(other) === nameOf(each)) === each);
  };
  const all = mergeNeeds([forTests, ...forChecks.map(({ needs }) => needs)]);
  const tools = forChecks.map(({ tool }) => tool);
  const isPinned = (name: string): boolean => pins.some((each) => nameOf(each) === name);
  return {
    lists: [...chosen],
    constraints: forTests.constraints.filter((path) => paths.includes(path)),
    folders: all.folders.filter((folder) =>
      ["pyproject.toml", "setup.py"].some((file) => paths.includes(`${folder.replace(/\/?(\[.*)?$/, "")}/${file}`)),
    ),
    requirements: firsts(requirements)
      .filter((each) => !isListed(nameOf(each)) && !isPinned(nameOf(each)))
      .map((each) => (has(nameOf(each)) ? withoutLowerBound(each) : each)),
    pins: firsts(pins).filter((each) => tools.includes(nameOf(each)) || !has(nameOf(each))),
  };
}
