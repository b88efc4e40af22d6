import { posix } from "node:path";
import { runIn } from "@/server/core/shell/run-in";
import type { ProjectFolder, ProposalRules, ProposedSetup, Variables } from "../ecosystem";
import { enclosingFolders, inFolder } from "../paths";
import { memberFolders, type NodePackage, readPackage } from "./node-package";
import { MANIFEST } from "./package-scripts";
import { type GatedPackage, kindsOfGate, runScript } from "./propose-gates";
import { installCommand, managerOf } from "./propose-install";
import { generators, impliedServices, neededBuilds, PIPELINES, RUNNER_CONFIG } from "./propose-needs";
import { hasPlainTests, workspaceGates } from "./propose-workspace";
import { CHROMIUM, MONGOD, PLAYWRIGHT_CONFIG, playwrightArguments, playwrightServesBuild } from "./test-programs";

const MONGO_IN_MEMORY = /^mongodb-memory-server|^@shelf\/jest-mongodb$/;
/** By dependency, what keeps its installer from downloading a browser or a program that is unused, or had another way. */
const NO_DOWNLOAD: [RegExp, Variables][] = [
  [/cypress/, { CYPRESS_INSTALL_BINARY: "0" }],
  [/puppeteer|size-limit/, { PUPPETEER_SKIP_DOWNLOAD: "true", PUPPETEER_SKIP_CHROMIUM_DOWNLOAD: "true" }],
  [/^puppeteer$/, { PUPPETEER_EXECUTABLE_PATH: CHROMIUM }],
  [/^playwright(-\w+)?$|^@playwright\/browser/, { PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD: "1" }],
  [/^(chrome|gecko)driver$/, { CHROMEDRIVER_SKIP_DOWNLOAD: "true", GECKODRIVER_SKIP_DOWNLOAD: "true" }],
  [/^electron$/, { ELECTRON_SKIP_BINARY_DOWNLOAD: "1" }],
  [/^@sentry\//, { SENTRYCLI_SKIP_DOWNLOAD: "1" }],
  [
    MONGO_IN_MEMORY,
    { MONGOMS_DISABLE_POSTINSTALL: "1", MONGOMS_SYSTEM_BINARY: MONGOD, MONGOMS_SYSTEM_BINARY_VERSION_CHECK: "false" },
  ],
];

export const nodeProposal: ProposalRules = {
  markers: [MANIFEST],
  reads: [
    ...PIPELINES,
    /\.prisma$/,
    PLAYWRIGHT_CONFIG,
    RUNNER_CONFIG,
    // What tests import shows whether they need a build.
    /(^|\/)(tests?|__tests__|spec)\/.*\.[cm]?[jt]s$|^test\.[cm]?js$/,
  ],
  workspaceSigns: { [MANIFEST]: /"workspaces"/, "pnpm-workspace.yaml": /^packages:/m },
  drivesApp: (read) => /"(puppeteer|selenium-webdriver|webdriverio|nightwatch)"/.test(read(MANIFEST) ?? ""),
  propose: proposeNode,
};

function proposeNode(project: ProjectFolder): ProposedSetup | null {
  const { paths, read } = project;
  const text = read(MANIFEST);
  if (text === undefined)
    return hasPlainTests(paths) ? { setup: null, gates: [{ name: "test", run: "node --test" }] } : null;

  const own = readPackage("", text);
  const manager = managerOf(project, own);
  const gated = (each: NodePackage, files: ProjectFolder): GatedPackage => ({
    ...each,
    manager,
    files,
    playwrightArguments: playwrightArguments(files, each),
  });
  const root = gated(own, project);
  const folders = [...memberFolders(own, read("pnpm-workspace.yaml"), paths), ...nxProjects(paths)];
  const members = memberViews(project, folders).map(([folder, files]) =>
    gated(readPackage(folder, files.read(MANIFEST) ?? ""), files),
  );
  const all = [root, ...members];
  const found = workspaceGates(root, members);
  // Such a manifest only holds shortcuts to the projects in the folders below it.
  const holdsOthers = paths.some((path) => path.endsWith(`/${MANIFEST}`));
  if (holdsOthers && found.length + members.length + root.uses.length === 0 && !project.declaredCommands)
    return { setup: null, gates: [] };

  const owners = [...new Set(found.map(({ owner }) => owner))];
  const tested = [...new Set(found.filter(({ gate }) => /^(test|e2e)$/.test(gate.name)).map(({ owner }) => owner))];
  const typed = found.filter(({ gate }) => gate.name === "types").map(({ owner }) => owner);
  const browsed = found.filter(({ gate, owner }) => kindsOfGate(gate, owner).has("browser")).map(({ owner }) => owner);
  // Not in the gate itself: a build may rewrite tracked files, which only `prepare` may do.
  const served = browsed.filter((owner) => playwrightServesBuild(owner.files, owner));
  const builds = neededBuilds([...new Set([...tested, ...typed])], served, root, members);
  const generating = all.filter(
    (each) => owners.includes(each) || builds.includes(each) || each.uses.includes("prisma"),
  );
  const prepare = [
    ...generating.flatMap(generators),
    ...builds.map((each) => runIn(each.folder, runScript(manager, "build"))),
  ];

  const uses = all.flatMap((each) => each.uses);
  const browsing = browsed[0] ?? tested.find(testsInBrowser);
  const callsBun = found.some(({ gate, owner }) => /(^|\s)bun test\b/.test(`${gate.run} ${owner.scripts.test}`));
  const startsMongo = uses.some((name) => MONGO_IN_MEMORY.test(name));
  const setup = [
    installCommand(project, root, manager),
    callsBun && manager.name !== "bun" && "npm install --global bun",
    browsing && runIn(browsing.folder, `provide_playwright_browser ${manager.exec} playwright`),
    uses.includes("puppeteer") && "provide_chromium",
    startsMongo && "provide_mongod",
  ];
  const skipped = NO_DOWNLOAD.filter(([dependency]) => uses.some((name) => dependency.test(name)));
  return {
    setup: setup.filter(Boolean).join(" && "),
    gates: found.map(({ gate, owner: { folder } }) =>
      folder ? { ...gate, name: `${gate.name}:${folder}`, cwd: folder } : gate,
    ),
    ...(prepare.length > 0 && { prepare: prepare.join(" && ") }),
    ...(startsMongo && { packages: ["mongodb"] }),
    env: Object.fromEntries(skipped.flatMap(([, variables]) => Object.entries(variables))),
    services: [...new Set(tested.flatMap(impliedServices))],
  };
}

/** vitest's browser mode starts Playwright's Chromium. */
function testsInBrowser({ uses }: NodePackage): boolean {
  return (
    uses.some((name) => name.startsWith("@vitest/browser")) &&
    uses.some((name) => /^(playwright|@playwright\/test|@vitest\/browser-playwright)$/.test(name))
  );
}

/** The project as each of these folders sees it, without those that are fixtures of its tests. */
function memberViews(project: ProjectFolder, folders: string[]): [string, ProjectFolder][] {
  const inside = new Map(
    folders
      .filter((folder) => !project.isTestPath(inFolder(folder, MANIFEST)))
      .map((folder): [string, string[]] => [folder, []]),
  );
  for (const path of inside.size > 0 ? project.paths : []) {
    for (const folder of enclosingFolders(path)) inside.get(folder)?.push(path.slice(folder.length + 1));
  }
  return [...inside].map(([folder, paths]) => [
    folder,
    { ...project, paths, ciCommands: [], read: (path) => project.read(inFolder(folder, path)) },
  ]);
}

/** An Nx project need not have a package.json. */
function nxProjects(paths: string[]): string[] {
  if (!paths.includes("nx.json")) return [];
  return paths.filter((path) => path.endsWith("/project.json")).map((path) => posix.dirname(path));
}
