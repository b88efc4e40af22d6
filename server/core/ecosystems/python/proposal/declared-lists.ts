import { posix } from "node:path";
import { asObject, iniSection, lastSetting, readToml, tableAt } from "../../read-config";
import { nameOf, PIP_LIST } from "../manifest";
import { MAX_NESTING, type ProjectFiles, strings } from "../tasks/task";

/** Requirements that are installed together. `main` is what the project itself depends on. */
export interface DeclaredList {
  kind: "main" | "extra" | "group" | "file";
  /** For a file, its path. */
  name: string;
  /** With those of the lists that it includes. */
  requirements: string[];
}

const MAX_LISTS = 200;

export function holds({ requirements }: Pick<DeclaredList, "requirements">, name: string): boolean {
  return requirements.some((requirement) => nameOf(requirement) === name);
}

export function declaredLists(project: ProjectFiles): DeclaredList[] {
  const { paths, read } = project;
  const pyproject = readToml(read("pyproject.toml"));
  const poetry = tableAt(pyproject, "tool", "poetry");
  const pipfile = readToml(read("Pipfile"));
  const [setupPy = "", setupCfg] = [read("setup.py"), read("setup.cfg")];
  const linesOf = (text = ""): string[] => text.split("\n").map((line) => line.replace(/(^|\s)#.*/, "").trim());
  const groups = tableAt(pyproject, "dependency-groups");
  const inGroup = (name: string, seen: Set<string>): string[] =>
    seen.has(name) || !seen.add(name)
      ? []
      : [groups[name]].flat().flatMap((entry) => {
          const included = asObject(entry)["include-group"];
          return typeof included === "string" ? inGroup(included, seen) : strings(entry);
        });
  const inFile = (path: string, seen: Set<string>): string[] =>
    seen.has(path) || seen.add(path).size > MAX_NESTING * 4
      ? []
      : linesOf(read(path)).flatMap((line) => {
          const included = /^(?:-r|--requirement)[ =]*(\S+)/.exec(line)?.[1];
          return included ? inFile(posix.join(posix.dirname(path), included), seen) : line;
        });
  const lists = (kind: DeclaredList["kind"], entries: [string, unknown][]): DeclaredList[] =>
    entries.slice(0, MAX_LISTS).map(([name, each]) => ({ kind, name, requirements: strings(each).filter(nameOf) }));
  const extrasInCfg = iniSection(setupCfg, "options.extras_require") ?? "";
  const extrasInPy = setupPy
    .split(/extras_require/i)
    .slice(1, 3)
    .join("");
  const main = [
    ...strings(tableAt(pyproject, "project").dependencies),
    ...inTable(poetry.dependencies),
    ...inTable(pipfile.packages),
    ...listInCode(setupPy, "install_requires"),
    ...linesOf(lastSetting("install_requires", iniSection(setupCfg, "options"))),
  ];
  const forDevelopment = [
    ...strings(tableAt(pyproject, "tool", "uv")["dev-dependencies"]),
    ...inTable(poetry["dev-dependencies"]),
    ...inTable(pipfile["dev-packages"]),
  ];
  const keys = (text: string, key: RegExp): string[] =>
    [...text.matchAll(key)].slice(0, MAX_LISTS).map(([, name]) => name as string);
  return [
    ...lists("main", [["", main]]),
    ...lists("extra", [
      ...Object.entries({ ...asObject(poetry.extras), ...tableAt(pyproject, "project", "optional-dependencies") }),
      ...keys(extrasInPy, /["']([\w-]+)["']\s*:/g).map((name): [string, unknown] => [
        name,
        listInCode(extrasInPy, `["']${name}["']`),
      ]),
      ...keys(extrasInCfg, /^([\w-]+)\s*=/gm).map((name): [string, unknown] => [
        name,
        linesOf(lastSetting(name, extrasInCfg)),
      ]),
    ]),
    ...lists("group", [
      ...Object.keys(groups)
        .slice(0, MAX_LISTS)
        .map((name): [string, unknown] => [name, inGroup(name, new Set())]),
      ...Object.entries(asObject(poetry.group)).map(([name, group]): [string, unknown] => [
        name,
        inTable(asObject(group).dependencies),
      ]),
      ...Object.entries(tableAt(pyproject, "tool", "pdm", "dev-dependencies")),
      ...(forDevelopment.length > 0 ? [["dev", forDevelopment] as [string, unknown]] : []),
    ]),
    ...lists(
      "file",
      paths
        .filter(
          (path) =>
            PIP_LIST.test(path) &&
            path.endsWith(".txt") &&
            path.split("/").length <= 3 &&
            !path.includes("constraints"),
        )
        .slice(0, MAX_LISTS)
        .map((path) => [path, inFile(path, new Set())]),
    ),
  ];
}

/** The strings in the list that setup.py gives to a key. `key` is a regular expression's source. */
export function listInCode(code: string, key: string): string[] {
  const list = new RegExp(`${key}\\s*[=:]\\s*\\[((?:"[^"\\n]*"|'[^'\\n]*'|[^\\]"']){0,5000})\\]`).exec(code)?.[1] ?? "";
  return [...list.matchAll(/(["'])(.+?)\1/g)].map(([, , entry]) => entry as string);
}

/** Poetry and Pipenv install these themselves, so only the names and extras matter. */
function inTable(table: unknown): string[] {
  return Object.entries(asObject(table)).map(([name, entry]) => {
    const extras = strings(asObject(entry).extras);
    return extras.length > 0 ? `${name}[${extras.join(",")}]` : name;
  });
}
