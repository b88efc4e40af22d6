import type { Gate } from "@/server/core/settings/repo-settings";
import { quote } from "@/server/core/text/quote";
import type { ProjectFolder, ProposedSetup } from "../ecosystem";
import { iniSection, lastSetting, readToml, tableAt } from "../read-config";
import { patterns } from "./patterns";

const FOR_TESTS = /^(tests?|testing)$/i;
const TEST_LIST = /^(tests?\/requirements|(requirements[-_./]tests?(ing)?|tests?[-_]requirements))\.txt$/;
const DEV_LIST = /^(requirements[-_./]dev|dev[-_]requirements)\.txt$/;
const REQUIREMENT = /^[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?\s*([<>=!~]=?[\w.*,<>=!~ ]+)?(;.*)?$/;

export function proposePython(project: ProjectFolder): ProposedSetup | null {
  const has = (path: string): boolean => project.paths.includes(path);
  const pyproject = readToml(project.read("pyproject.toml"));
  const tool = tableAt(pyproject, "tool");
  const buildable = has("setup.py") || "build-system" in pyproject;
  const hasTests = project.paths.some(
    (path) => path.endsWith(".py") && (patterns.testFile.test(path) || /^tests?\//.test(path)),
  );
  if (!buildable && !pyproject.project && !has("requirements.txt") && !hasTests) return null;

  const gates: Gate[] = [];
  if (tool.ruff || has("ruff.toml") || has(".ruff.toml")) gates.push({ name: "lint", run: "ruff check ." });
  const mypyIni =
    project.read("mypy.ini") ?? project.read(".mypy.ini") ?? iniSection(project.read("setup.cfg"), "mypy");
  if (tool.mypy || mypyIni !== undefined) {
    const listsFiles = "files" in tableAt(tool, "mypy") || /^files\s*=/m.test(mypyIni ?? "");
    gates.push({ name: "types", run: listsFiles ? "mypy" : "mypy ." });
  }
  if (hasTests || buildable || pyproject.project) gates.push({ name: "test", run: testCommand(project, buildable) });

  const commands = project.declaredCommands ?? gates.map((gate) => gate.run).join(" ");
  const tools = ["pytest", "ruff", "mypy"].filter((name) => commands.includes(name));
  const config = ["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini"].map(project.read).join("\n");
  if (tools.includes("pytest") && /--cov\b/.test(config + commands)) tools.push("pytest-cov");
  return { setup: setupOf(project, pyproject, buildable, tools), gates };
}

function testCommand({ paths }: ProjectFolder, buildable: boolean): string {
  const path = !buildable && paths.some((each) => /^src\/.*\.py$/.test(each)) ? "PYTHONPATH=src " : "";
  const found = paths.some((each) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(each));
  // Older packages keep their tests in files that pytest does not look for.
  const named = found ? [] : paths.filter((each) => /^([^/]+\/)?tests?\.py$|^tests?\/test[^/]*\.py$/.test(each));
  return [`${path}python -m pytest`, ...named.map(quote)].join(" ");
}

function setupOf(
  project: ProjectFolder,
  pyproject: Record<string, unknown>,
  buildable: boolean,
  tools: string[],
): string | null {
  const { paths, read } = project;
  const legacyExtras = [
    ...(read("setup.py")?.split("extras_require")[1] ?? "").matchAll(/["'](\w+)["']\s*:/g),
    ...(iniSection(read("setup.cfg"), "options.extras_require") ?? "").matchAll(/^(\w+)\s*=/gm),
  ].map(([, name]) => name as string);
  const allExtras = [...Object.keys(tableAt(pyproject, "project", "optional-dependencies")), ...legacyExtras];
  const allGroups = Object.keys(tableAt(pyproject, "dependency-groups"));
  const pick = (name: RegExp, list: RegExp): { extras: string[]; groups: string[]; lists: string[] } => ({
    extras: [...new Set(allExtras.filter((each) => name.test(each)))],
    groups: allGroups.filter((each) => name.test(each)),
    lists: paths.filter((path) => list.test(path)),
  });
  // Lists for development hold much that tests do not need, so they are a last resort.
  const forTests = pick(FOR_TESTS, TEST_LIST);
  const { extras, groups, lists } = Object.values(forTests).flat().length > 0 ? forTests : pick(/^dev$/, DEV_LIST);
  const flagged = (flag: string, values: string[]): string[] => values.flatMap((value) => [flag, value]);
  const join = (...words: string[]): string => words.map(quote).join(" ");

  if (paths.includes("uv.lock")) {
    const wanted = allGroups.filter((name) => /^(tests?|testing|lint(ing)?|typ(es|ing))$/.test(name));
    const sync = join("uv", "sync", "--frozen", ...flagged("--group", wanted), ...flagged("--extra", extras));
    // A tool that the lockfile has already installed stays at its version.
    return tools.length > 0 ? `${sync} && ${join("uv", "pip", "install", ...tools)}` : sync;
  }
  const own = buildable
    ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."]
    : pyproject.project
      ? ["-r", "pyproject.toml", ...flagged("--extra", extras)]
      : [];
  const words = [
    ...own,
    ...flagged("--group", groups),
    ...flagged("-r", [...paths.filter((path) => path === "requirements.txt"), ...lists]),
    ...new Set([...listedElsewhere(project, pyproject), ...tools]),
  ];
  // pip reads neither dependency groups, before 25.1, nor the dependencies of a project that it cannot build.
  const installer = groups.length > 0 || own[0] === "-r" ? ["uv", "pip"] : ["pip"];
  return words.length > 0 ? join(...installer, "install", ...words) : null;
}

/** Test dependencies that no installer reads by itself: tox's, `tests_require` and Poetry's groups. */
function listedElsewhere({ read }: ProjectFolder, pyproject: Record<string, unknown>): string[] {
  const tox = lastSetting("deps", iniSection(read("tox.ini"), "testenv")) ?? "";
  const required = /tests_require\s*=\s*\[([^\]]*)\]/.exec(read("setup.py") ?? "")?.[1] ?? "";
  const poetry = tableAt(pyproject, "tool", "poetry");
  const groups = ["test", "tests", "dev"].map((name) => tableAt(poetry, "group", name, "dependencies"));
  const group = [...groups, tableAt(poetry, "dev-dependencies")].find((each) => Object.keys(each).length > 0);
  return [
    ...tox.split("\n").map((line) => line.replace(/\s#.*/, "").trim()),
    ...[...required.matchAll(/(["'])(.+?)\1/g)].map(([, , name]) => name as string),
    ...Object.keys(group ?? {}),
  ].filter((line) => REQUIREMENT.test(line));
}
