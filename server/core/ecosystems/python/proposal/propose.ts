import picomatch from "picomatch";
import type { Gate } from "@/server/core/settings/repo-settings";
import { runIn } from "@/server/core/shell/run-in";
import type { ProjectFolder, ProposalRules, ProposedSetup } from "../../ecosystem";
import { inFolder, within } from "../../paths";
import { readToml, tableAt } from "../../read-config";
import { patterns } from "../patterns";
import { TASK_FILES } from "../tasks";
import { strings } from "../tasks/task";
import { applicationNeeds, EXAMPLE_FILES, SETTINGS_MODULE } from "./application";
import { CHECKER_NAMES, type Check, findChecks, runsCheck } from "./check-gates";
import { chooseLists } from "./choose-lists";
import { declaredLists, listInCode } from "./declared-lists";
import { installCommand, installerOf } from "./install-command";
import { mergeNeeds, type Needs } from "./needs";
import { CHANGELOG, extensionBuild, isPackage, tagCommand } from "./own-package";
import { HOOK_SOURCE } from "./pre-commit-hooks";
import { needsFor, type ProjectStep, projectSteps } from "./project-steps";
import { systemLibraries } from "./system-libraries";
import { findSuite, runsTests, TEST_SCRIPT, testPackages } from "./test-gate";

const MAX_MEMBERS = 15;
const BUILD_IN_PLACE = "pip install --quiet --no-deps --no-build-isolation --editable .";

export const pythonProposal: ProposalRules = {
  markers: ["pyproject.toml", "setup.py", "requirements.txt", "Pipfile"],
  reads: [
    ...[
      ...TASK_FILES,
      ...EXAMPLE_FILES,
      ".env",
      "pytest.ini",
      "pytest.toml",
      "mypy.ini",
      ".mypy.ini",
      "manage.py",
      "pdm.lock",
    ],
    ...[SETTINGS_MODULE, TEST_SCRIPT, CHANGELOG],
  ],
  workspaceSigns: { "pyproject.toml": /uv\.workspace/ },
  propose: proposePython,
};

function hasTests({ paths }: Pick<ProjectFolder, "paths">): boolean {
  return paths.some((path) => path.endsWith(".py") && (patterns.testFile.test(path) || /^tests?\//.test(path)));
}

function proposePython(project: ProjectFolder): ProposedSetup | null {
  const { paths, read, declaredCommands } = project;
  const pyproject = readToml(read("pyproject.toml"));
  const isProject = isPackage(project, []) || "project" in pyproject || "poetry" in tableAt(pyproject, "tool");
  if (!isProject && !hasTests(project) && !["requirements.txt", "Pipfile"].some((file) => paths.includes(file)))
    return null;

  const steps = projectSteps(project);
  const isBuilt = isPackage(project, steps);
  const installer = installerOf(project, steps, isBuilt);
  const members = installer === "uv" ? workspaceMembers(project) : [];
  const lists = [project, ...members.map((member) => member.project)].flatMap(declaredLists);
  const suite = findSuite(project, steps, lists, isBuilt);
  const ownChecks = findChecks(project, steps);
  // A workspace is tested from its root if the project does so, and otherwise member by member.
  const outside = { paths: paths.filter((path) => !members.some(({ folder }) => within(folder, path))) };
  const isTestedAtRoot =
    members.length === 0 ? isProject || hasTests(project) : suite.step !== undefined || hasTests(outside);
  const inMembers = members.map(({ folder, project: member }) => {
    const moved = (gate: Gate): Gate => ({
      ...gate,
      name: `${gate.name}:${folder}`,
      cwd: gate.cwd ? inFolder(folder, gate.cwd) : folder,
    });
    const checks = findChecks(member, []).filter(({ tool }) => !ownChecks.some((check) => check.tool === tool));
    const tests = !isTestedAtRoot && hasTests(member) ? [moved(findSuite(member, [], lists, true).gate)] : [];
    return { checks: checks.map((check) => ({ ...check, gate: moved(check.gate) })), tests };
  });
  const checks = [...ownChecks, ...inMembers.flatMap((member) => member.checks)];
  const gates = [
    ...checks.map(({ gate }) => gate),
    ...(isTestedAtRoot ? [suite.gate] : []),
    ...inMembers.flatMap(({ tests }) => tests),
  ];

  const commands = declaredCommands ?? gates.map(({ run }) => run).join("\n");
  const called = CHECKER_NAMES.filter((tool) => new RegExp(`(^|[\\s/])${tool}(\\s|$)`).test(commands));
  const served = called.map((tool): Omit<Check, "gate"> => checks.find((check) => check.tool === tool) ?? { tool });
  // A project with its own gates has its extensions built by set-up, which runs again when their source changes.
  const build = isBuilt && declaredCommands === null ? extensionBuild(project) : null;
  const forTests = mergeNeeds([
    suite.step ? needsFor(suite.step, runsTests) : fallbackNeeds(steps),
    { requirements: [...listInCode(read("setup.py") ?? "", "tests_require"), ...(build?.requirements ?? [])] },
  ]);
  const selection = chooseLists({
    lists,
    paths,
    forTests,
    forChecks: served.map(({ tool, step }) => ({
      tool,
      needs: step ? needsFor(step, runsCheck) : mergeNeeds([]),
      isHook: step?.source.startsWith(HOOK_SOURCE) ?? false,
    })),
    testPackages: testPackages(commands, project),
    mayUseAnyTool: declaredCommands !== null,
    isLocked: installer !== "pip",
  });
  const install = installCommand({ project, installer, selection, own: build ? "later" : isBuilt ? "now" : "none" });
  const tag = [project, ...members.map((member) => member.project)].map(tagCommand).find(Boolean);

  const requirements = [...selection.lists.flatMap((list) => list.requirements), ...selection.requirements];
  // Declared gates get no proposed services, so they get no migrations either.
  const tested = declaredCommands === null ? [...(isTestedAtRoot ? [{ folder: "", project }] : []), ...members] : [];
  const applications = tested.map(({ folder, project: each }) => ({ folder, ...applicationNeeds(each, requirements) }));
  // The tests may not need a migration that fails here. If they do, they will say so.
  const prepare = [
    ...(build ? [tag, `${install?.includes("uv ") ? "uv " : ""}${BUILD_IN_PLACE}`] : []),
    ...applications.flatMap(({ folder, prepare }) =>
      prepare.map((command) => `{ ${runIn(folder, command)} || true; }`),
    ),
  ]
    .filter(Boolean)
    .join(" && ");
  const manifests = ["pyproject.toml", "requirements.txt", "poetry.toml"].map(read).join("\n");
  return {
    setup: install && [tag, install, ...(build?.fetch ?? [])].filter(Boolean).join(" && "),
    gates,
    prepare: prepare || undefined,
    packages: systemLibraries(requirements, manifests),
    env: Object.assign({}, ...applications.map(({ env }) => env)),
    services: [...new Set(applications.flatMap(({ services }) => services))],
  };
}

/** Where the command that tests is one that gates cannot use, what its task installs still serves the tests. */
function fallbackNeeds(steps: ProjectStep[]): Needs {
  const last = steps.findLast(({ source }) => /^(py[\d.]*(-.*)?|\d\.\d+|tests?)$/.test(source));
  return last ? needsFor(last, runsTests) : mergeNeeds([]);
}

/** The projects of a uv workspace, apart from its root. Each may read the root's `.env`. */
function workspaceMembers(root: ProjectFolder): { folder: string; project: ProjectFolder }[] {
  const workspace = tableAt(readToml(root.read("pyproject.toml")), "tool", "uv", "workspace");
  const [members = [], excluded] = [workspace.members, workspace.exclude].map((globs) =>
    strings(globs)
      .filter(Boolean)
      .map((glob) => glob.slice(0, 200).replace(/\/$/, "")),
  );
  const isMember = picomatch(members, { ignore: excluded, noextglob: true });
  const folders = root.paths
    .flatMap((path) => /^(.+)\/pyproject\.toml$/.exec(path)?.[1] ?? [])
    .filter((folder) => isMember(folder));
  return folders.slice(0, MAX_MEMBERS).map((folder) => ({
    folder,
    project: {
      ...root,
      paths: root.paths.flatMap((path) => within(folder, path) ?? []),
      read: (path) => root.read(inFolder(folder, path)) ?? (path === ".env" ? root.read(path) : undefined),
      ciCommands: [],
    },
  }));
}
