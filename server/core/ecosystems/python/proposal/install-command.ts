import type { ProjectFolder } from "../../ecosystem";
import { commandOf } from "../../package-manager";
import { asObject, readToml, tableAt } from "../../read-config";
import { nameOf, normalName } from "../manifest";
import { callOf, type Step, strings } from "../tasks/task";
import type { Selection } from "./choose-lists";
import type { DeclaredList } from "./declared-lists";
import { OTHER_PURPOSE } from "./project-steps";

export type Installer = "uv" | "poetry" | "pdm" | "pipenv" | "pip";

/** `pip` stands for any project that keeps no lockfile and needs no manager of its own. */
export function installerOf({ paths, read }: ProjectFolder, steps: Step[], isBuilt: boolean): Installer {
  const isCalled = (name: Installer): boolean => steps.some((step) => callOf(step, new RegExp(`^${name}$`)));
  const poetry = tableAt(readToml(read("pyproject.toml")), "tool", "poetry");
  const hasPyproject = paths.includes("pyproject.toml");
  const found: [Installer, unknown][] = [
    ["uv", hasPyproject && paths.includes("uv.lock")],
    ["poetry", hasPyproject && paths.includes("poetry.lock")],
    ["pdm", hasPyproject && paths.includes("pdm.lock")],
    // Without a lockfile Poetry resolves for every Python that the project allows, which can fail where pip would not.
    ["poetry", (poetry.dependencies ?? poetry.group) && (!isBuilt || isCalled("poetry"))],
    ["pipenv", paths.includes("Pipfile") && (paths.includes("Pipfile.lock") || !paths.includes("requirements.txt"))],
  ];
  const possible = found.flatMap(([installer, isThere]) => (isThere ? [installer] : []));
  // A project that has changed managers may still have the old one's lockfile.
  return possible.find(isCalled) ?? possible[0] ?? "pip";
}

export function installCommand(options: {
  project: ProjectFolder;
  installer: Installer;
  selection: Selection;
  /** `later` leaves the project's own package to `prepare`. */
  own: "now" | "later" | "none";
}): string | null {
  const { project, installer, selection, own } = options;
  const pyproject = readToml(project.read("pyproject.toml"));
  const tool = tableAt(pyproject, "tool");
  const names = (kind: DeclaredList["kind"]): string[] => [
    ...new Set(selection.lists.flatMap((list) => (list.kind === kind ? list.name : []))),
  ];
  const flagged = (flag: string, values: string[]): string[] => values.flatMap((value) => [flag, value]);
  const when = (holds: unknown, ...words: string[]): string[] => (holds ? words : []);
  const [extras, groups] = [names("extra"), names("group")];
  const loose = [
    ...flagged(
      "-e",
      selection.folders.map((folder) => `./${folder}`),
    ),
    ...flagged("-r", names("file")),
  ];
  let first: string | null = null;
  let pip = ["pip"];

  if (installer === "uv") {
    const kept = withoutConflicts(selection.lists, tableAt(tool, "uv").conflicts);
    const chosen = (kind: string): string[] => [
      ...new Set(kept.flatMap((list) => (list.kind === kind ? list.name : []))),
    ];
    const flags = [
      when(tableAt(tool, "uv").workspace, "--all-packages"),
      when(own === "later", "--no-install-project"),
    ];
    // An exact sync would remove what `prepare`, or another project of the repository, has installed.
    first = commandOf(
      ["uv", "sync", "--frozen", "--inexact"],
      ...flags,
      flagged("--group", chosen("group")),
      flagged("--extra", chosen("extra")),
    );
    pip = ["uv", "pip"];
  } else if (installer === "poetry") {
    const declared = tableAt(tool, "poetry", "group");
    const optional = groups.filter((name) => asObject(declared[name]).optional);
    const unneeded = Object.keys(declared).filter(
      (name) => OTHER_PURPOSE.test(name) && !groups.includes(name) && !asObject(declared[name]).optional,
    );
    const flags = [flagged("--with", optional), flagged("--without", unneeded), flagged("--extras", extras)];
    first = commandOf("poetry", "install", when(own !== "now", "--no-root"), ...flags);
  } else if (installer === "pdm") {
    // PDM refuses a group that its lockfile leaves out.
    const locked = /^groups = \[([^\]]*)/m.exec(project.read("pdm.lock") ?? "")?.[1];
    const wanted = [...new Set([...groups, ...extras])].filter(
      (name) => locked?.includes(`"${normalName(name)}"`) ?? true,
    );
    first = commandOf("pdm", "sync", when(own === "later", "--no-self"), flagged("--group", wanted));
  } else if (installer === "pipenv") {
    const sync = project.paths.includes("Pipfile.lock") ? "pipenv sync --dev" : "pipenv install --dev --skip-lock";
    first = sync;
    loose.unshift(...when(own === "now", "-e", "."));
  } else {
    const standard = groups.filter((name) => name in tableAt(pyproject, "dependency-groups"));
    const others = selection.lists.filter(({ kind, name }) => kind === "group" && !standard.includes(name));
    const manifest = pyproject.project ? "pyproject.toml" : own === "later" ? "setup.py" : null;
    const itself =
      own === "now"
        ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."]
        : when(manifest, "-r", manifest ?? "", ...flagged("--extra", extras));
    loose.unshift(...itself, ...flagged("--group", standard));
    loose.push(...new Set(others.flatMap(({ requirements }) => requirements)));
    // pip reads neither dependency groups, before 25.1, nor the dependencies of a project that it does not build.
    if (standard.length > 0 || itself[0] === "-r") pip = ["uv", "pip"];
  }

  const words = [...loose, ...selection.requirements];
  const install = (more: string[]): string => commandOf(pip, "install", more);
  const { pins, constraints } = selection;
  const commands = [
    first,
    words.length > 0 && install([...words, ...flagged("-c", constraints)]),
    // A hook's version may be too old for this Python.
    pins.length > 0 && `(${install(pins)} || ${install(pins.map(nameOf))})`,
  ];
  return commands.filter(Boolean).join(" && ") || null;
}

/** uv refuses extras and groups that the project declares to exclude each other, so the first of them is kept. */
function withoutConflicts(lists: DeclaredList[], conflicts: unknown): DeclaredList[] {
  const sets = (Array.isArray(conflicts) ? conflicts : []).map((set) =>
    lists.filter(({ kind, name }) => [set].flat().some((entry) => strings(asObject(entry)[kind]).includes(name))),
  );
  return lists.filter((list) => sets.every((set) => set.indexOf(list) <= 0));
}
