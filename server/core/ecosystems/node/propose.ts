import { posix } from "node:path";
import type { Gate } from "@/server/core/settings/repo-settings";
import type { ProjectFolder, ProposalRules, ProposedSetup, Variables } from "../ecosystem";
import { inFolder, within } from "../paths";
import { memberFolders, type NodePackage, readPackage } from "./node-package";
import { MANIFEST } from "./package-scripts";
import { patterns } from "./patterns";
import { type GatedPackage, gatesOf, kindsOfGate, runScript } from "./propose-gates";
import { installCommand, managerOf } from "./propose-install";
import {
  generators,
  impliedServices,
  inPackage,
  isBuiltForOthers,
  neededBuilds,
  RESOLVER_CONFIG,
} from "./propose-needs";
import { JS_FILE } from "./source";
import { CHROMIUM, MONGOD, PLAYWRIGHT_CONFIG, playwrightArguments } from "./test-programs";

/** A gate, and the package in whose folder it runs. */
type PackageGate = { gate: Gate; owner: GatedPackage };

const MAX_TEST_GATES = 36;
/** Each gate has a sandbox and `prepare` of its own. Above this many, the root's script checks all packages. */
const MAX_CHECK_GATES = 6;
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
    "turbo.json",
    "turbo.jsonc",
    "nx.json",
    /\.prisma$/,
    PLAYWRIGHT_CONFIG,
    RESOLVER_CONFIG,
    // What tests import shows whether they need a build.
    /(^|\/)(tests?|__tests__|spec)\/.*\.[cm]?[jt]s$|^test\.[cm]?js$/,
  ],
  propose: proposeNode,
};

function proposeNode(project: ProjectFolder): ProposedSetup | null {
  const { paths, read } = project;
  const hasPlainTests = paths.some(
    (path) => /\.[cm]?js$/.test(path) && (patterns.testFile.test(path) || /^test\//.test(path)),
  );
  const text = read(MANIFEST);
  if (text === undefined) return hasPlainTests ? { setup: null, gates: [{ name: "test", run: "node --test" }] } : null;

  const own = readPackage("", text);
  const manager = managerOf(project, own);
  const gated = (each: NodePackage): GatedPackage => ({
    ...each,
    manager,
    ciCommands: each === own ? project.ciCommands : [],
    playwrightArguments: playwrightArguments(project, each),
  });
  const root = gated(own);
  const members = [...new Set([...memberFolders(own, read("pnpm-workspace.yaml"), paths), ...nxProjects(paths)])]
    .filter((folder) => !project.isTestPath(inFolder(folder, MANIFEST)))
    .map((folder) => gated(readPackage(folder, read(inFolder(folder, MANIFEST)) ?? "")));
  const all = [root, ...members];
  const found = workspaceGates(project, root, members);
  const isTested = found.some(({ gate }) => gate.name === "test") || root.scripts.test?.includes("playwright");
  const runner = isTested ? null : runnerWithoutScript(project, root, hasPlainTests && members.length === 0);
  if (runner) found.push({ gate: { name: "test", run: runner }, owner: root });
  // Such a manifest only holds shortcuts to the projects in the folders below it.
  const holdsOthers = paths.some((path) => path.endsWith(`/${MANIFEST}`));
  if (holdsOthers && found.length + members.length + root.uses.length === 0 && !project.declaredCommands)
    return { setup: null, gates: [] };

  const owners = [...new Set(found.map(({ owner }) => owner))];
  const tested = [...new Set(found.filter(({ gate }) => /^(test|e2e)$/.test(gate.name)).map(({ owner }) => owner))];
  const typed = found.filter(({ gate }) => gate.name === "types").map(({ owner }) => owner);
  const builds = neededBuilds(project, [...new Set([...tested, ...typed])], all);
  if (isBuiltForOthers(project, root) && !builds.includes(root)) builds.push(root);
  const generating = all.filter(
    (each) => owners.includes(each) || builds.includes(each) || each.uses.includes("prisma"),
  );
  const prepare = [
    ...generating.flatMap((each) => generators(project, each)),
    ...builds.map((each) => inPackage(each, runScript(manager, "build"))),
  ];

  const uses = all.flatMap((each) => each.uses);
  const browsing = found.find(({ gate, owner }) => kindsOfGate(gate, owner).has("browser"))?.owner;
  const callsBun = found.some(({ gate, owner }) => /(^|\s)bun test\b/.test(`${gate.run} ${owner.scripts.test}`));
  const startsMongo = uses.some((name) => MONGO_IN_MEMORY.test(name));
  const setup = [
    installCommand(project, root, manager),
    callsBun && manager.name !== "bun" && "npm install --global bun",
    browsing && inPackage(browsing, `provide_playwright_browser ${manager.exec} playwright`),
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
    services: [...new Set(tested.flatMap((each) => impliedServices(project, each)))],
  };
}

/** An Nx project need not have a package.json. */
function nxProjects(paths: string[]): string[] {
  if (!paths.includes("nx.json")) return [];
  return paths.filter((path) => path.endsWith("/project.json")).map((path) => posix.dirname(path));
}

function hasTests({ paths, isTestPath }: ProjectFolder, { folder }: NodePackage): boolean {
  return paths.some((path) => JS_FILE.test(path) && isTestPath(within(folder, path) ?? "") && within(folder, path));
}

/** The runner that a package's files show, where no script starts one. */
function runnerWithoutScript(project: ProjectFolder, owner: GatedPackage, hasPlainTests: boolean): string | null {
  if (!hasTests(project, owner)) return null;
  const { folder, uses, manager } = owner;
  const has = (start: string): boolean => project.paths.some((path) => path.startsWith(inFolder(folder, start)));
  if (has("jest.config.")) return `${manager.exec} jest`;
  if (has("vitest.config.") || uses.includes("vitest") || (has("project.json") && has("vite.config.")))
    return `${manager.exec} vitest run`;
  if (folder) return null;
  const known = ["jest", "ava", "mocha"].find((name) => uses.includes(name));
  if (known) return `${manager.exec} ${known}`;
  if (manager.name === "bun" && !uses.includes("@playwright/test")) return "bun test";
  return hasPlainTests ? "node --test" : null;
}

/**
 * The root's gates. Where one only hands its work to the packages, as through Turborepo or Nx, each package gets a gate
 * instead. Its runner can then name its tests, and no cache can stand in for them.
 */
function workspaceGates(project: ProjectFolder, root: GatedPackage, members: GatedPackage[]): PackageGate[] {
  const hasCode = ({ folder }: NodePackage): boolean =>
    project.paths.some((path) => within(folder, path)?.startsWith("src/"));
  // A project's template comes with a test script, which fails until there is a test.
  const isEmpty = ({ gate, owner }: PackageGate): boolean =>
    gate.name === "test" && kindsOfGate(gate, owner).has("test") && hasCode(owner) && !hasTests(project, owner);
  const inMembers = members.flatMap((owner) => {
    const gates = gatesOf(owner);
    const run = project.paths.includes("nx.json") && !owner.scripts.test && runnerWithoutScript(project, owner, false);
    return [...gates, ...(run && !gates.some(({ name }) => name === "test") ? [{ name: "test", run }] : [])]
      .map((gate) => ({ gate, owner }))
      .filter((each) => !isEmpty(each));
  });
  const atRoot = gatesOf(root).map((gate) => ({ gate, owner: root }));
  return ["lint", "format", "types", "test", "e2e"].flatMap((name) => {
    const own = atRoot.filter((each) => each.gate.name === name);
    const kinds = own[0] && kindsOfGate(own[0].gate, root);
    const inner = inMembers.filter(({ gate }) => gate.name === name);
    const isSample = ({ owner }: PackageGate): boolean =>
      /(^|\/)(examples?|docs?|playgrounds?|templates?|website|benchmarks?)(\/|$)/.test(owner.folder);
    const kept = kinds ? inner : inner.filter((each) => !isSample(each));
    if (name !== "test") {
      const delegates = !kinds || (kinds.size === 1 && kinds.has("packages"));
      return delegates && kept.length > 0 && kept.length <= MAX_CHECK_GATES ? kept : own;
    }
    if (kinds?.has("test") && !kinds.has("packages"))
      return own.filter((each) => !isEmpty(each) || !isFrontEnd(project));
    if (kept.length > 0 && kept.length <= MAX_TEST_GATES && !kinds?.has("test")) return kept;
    // The packages' own tests cannot run, so nor can a script that only calls them.
    const isCalled = members.some(({ scripts }) => scripts.test);
    return kinds?.has("packages") && !kinds.has("test") && kept.length === 0 && isCalled ? [] : own;
  });
}

function isFrontEnd({ paths }: ProjectFolder): boolean {
  return paths.some((path) => /^[^/]+\.(go|py|rs)$/.test(path));
}
