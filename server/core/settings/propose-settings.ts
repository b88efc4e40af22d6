import { gateChecks } from "@/server/core/ci/ci-checks";
import type { CiFiles } from "@/server/core/ci/ci-job";
import { isInside, type Project } from "@/server/core/ci/project";
import { type CiRun, informsCi, readCi } from "@/server/core/ci/read-ci";
import { type MainTest, mainTestOf, surroundingsOf } from "@/server/core/ci/test-surroundings";
import type { UngatedCheck } from "@/server/core/ci/ungated-check";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { ProposedSetup } from "@/server/core/ecosystems/ecosystem";
import { isManifest } from "@/server/core/ecosystems/manifests";
import { fileMatcher, inFolder, within } from "@/server/core/ecosystems/paths";
import { runIn } from "@/server/core/shell/run-in";
import { candidateFolders, findProjects, runsTests } from "./find-projects";
import { type Gate, MAX_GATES, type RepoSettings } from "./repo-settings";

const isToolSettings = fileMatcher(ECOSYSTEMS.flatMap(({ proposal }) => proposal?.reads ?? []));
const MAX_FILES = 3_000;
const INSTALLS = /^(bundle install|composer install|mix deps\.get|dotnet restore|deno install)\b/;
const CONFIGURES = /^(\.\/(autogen\.sh|bootstrap(\.sh)?|configure)|autoreconf|meson setup)( |$)/;

/** Whether `proposeSettings` wants this file's text. */
export function informsProposal(path: string): boolean {
  return ((isManifest(path) || isToolSettings(path)) && path.split("/").length <= 4) || informsCi(path);
}

/** The files to read for `proposeSettings`. Where there are very many, those nearest the root. */
export function pathsToRead(paths: string[]): string[] {
  const rankOf = (path: string): number => (isManifest(path) || informsCi(path) ? 0 : 10) + path.split("/").length;
  const wanted = paths.filter(informsProposal).map((path) => ({ path, rank: rankOf(path) }));
  return wanted
    .sort((left, right) => left.rank - right.rank)
    .slice(0, MAX_FILES)
    .map(({ path }) => path);
}

/** Set-up and gates for every project of a repository, from its manifests and its CI. */
export function proposeSettings(options: {
  paths: string[];
  texts: Map<string, string>;
  declaredCommands: string | null;
  /** What millwright.yml says. CI adds nothing to a sandbox that the file already describes. */
  own?: Partial<Pick<RepoSettings, "setup" | "prepare" | "services" | "gates">>;
}): ProposedSetup & { ungated: UngatedCheck[] } {
  const { paths, texts, declaredCommands, own = {} } = options;
  const files: CiFiles = { paths, read: (path) => texts.get(path) };
  const declared =
    own.setup ?? (own.gates ? [own.prepare, ...own.gates.flatMap(({ run, cwd }) => [run, cwd])].join("\n") : null);
  const folders = candidateFolders(paths, declared);
  const runs = readCi(files, folders);
  const found = findProjects({
    files,
    folders,
    runs,
    own: { declaredCommands, declaredSetup: own.setup, declaredPrepare: own.prepare },
    declared,
  });
  const hasTestGate = found.some(({ proposal }) => proposal.gates.some(runsTests));
  const fallback = hasTestGate || own.gates ? null : testsOfCi(runs, found);
  const projects = [...found, ...(fallback ? [fallback.project] : [])];

  const mainTests = new Map<Project, MainTest>(fallback ? [[fallback.project, fallback.main]] : []);
  for (const project of found) {
    const main = mainTestOf(project, found, runs);
    if (main) mainTests.set(project, main);
  }
  const describesSandbox = Object.values(own).some((value) => value !== undefined);
  const fromCi = [...mainTests].flatMap(([{ proposal }, main]) =>
    !describesSandbox && proposal.gates.some(runsTests) ? [surroundingsOf(main, projects, files)] : [],
  );
  const gates = gatesOf(projects);
  const mayAdd = { gates: !own.gates, setup: own.setup === undefined };
  const checks = gateChecks({ files, runs, projects, mainTests, gates: own.gates ?? gates, mayAdd });

  const inFolders = (key: "setup" | "prepare"): string[] =>
    projects.flatMap(({ folder, proposal }) => (proposal[key] ? [runIn(folder, proposal[key])] : []));
  const prepare = [
    ...fromCi.flatMap(({ makeFiles }) => makeFiles),
    ...inFolders("prepare"),
    ...fromCi.flatMap(({ buildAndMigrate }) => buildAndMigrate),
  ];
  const parts = [...fromCi, ...projects.map(({ proposal }) => proposal)];
  return {
    setup: [...inFolders("setup"), ...checks.setup].join(" && ") || null,
    gates: [...gates, ...checks.gates].map((gate) => withPaths(gate, projects, texts)),
    prepare: [...new Set(prepare)].join(" && ") || undefined,
    packages: [...new Set(parts.flatMap(({ packages = [] }) => packages))],
    env: Object.fromEntries(parts.flatMap(({ env = {} }) => Object.entries(env))),
    services: [...new Set(parts.flatMap(({ services = [] }) => services))],
    ungated: checks.ungated,
  };
}

/** Each under a name of its own. Where there are too many, the test gates stay. */
function gatesOf(projects: Project[]): Gate[] {
  const gates: Gate[] = [];
  for (const { folder, ecosystem, proposal } of projects) {
    for (const gate of proposal.gates) {
      const name = (folder ? `${gate.name}:${folder}` : gate.name).slice(0, 80);
      const free = [name, `${name}:${ecosystem}`].find((each) => !gates.some((other) => other.name === each));
      const cwd = [folder, gate.cwd].filter(Boolean).join("/");
      const paths = gate.paths?.map((path) => inFolder(folder, path));
      gates.push({ ...gate, name: free ?? `${name}:${gates.length}`, ...(cwd && { cwd }), ...(paths && { paths }) });
    }
  }
  if (gates.length <= MAX_GATES) return gates;
  const kept = new Set([...gates.filter(runsTests), ...gates.filter((gate) => !runsTests(gate))].slice(0, MAX_GATES));
  return gates.filter((gate) => kept.has(gate));
}

/** A change elsewhere cannot break a project whose settings name nothing outside its folder. */
function withPaths(gate: Gate, projects: Project[], texts: Map<string, string>): Gate {
  const folder = projects.findLast((each) => each.folder !== "" && isInside(gate.cwd ?? "", each.folder))?.folder;
  if (!folder || gate.paths || projects.length < 2 || !/^[\w./-]+$/.test(folder)) return gate;
  const isSettings = (path: string): boolean => within(folder, path)?.includes("/") === false;
  const reachesOut = [...texts].some(([path, text]) => isSettings(path) && /\.\.[/"']|workspace:/.test(text));
  // Python's projects share one virtual environment, so one can import another without saying so.
  const sharesImports = projects.filter(({ ecosystem }) => ecosystem === "python").length > 1;
  return sharesImports || gate.run?.includes("..") || reachesOut ? gate : { ...gate, paths: [folder] };
}

/** Where no language proposes a test gate, CI's own command or the usual recipe is one. */
function testsOfCi(runs: CiRun[], projects: Project[]): { project: Project; main: MainTest } | null {
  for (const run of runs) {
    const test = run.commands.find(({ kind, needsSecret, mayFail }) => kind === "test" && !needsSecret && !mayFail);
    const call = test?.via ?? test;
    if (!test || !call?.standsAlone || /^[/~]|\.\.|\$/.test(call.folder)) continue;
    const before = run.commands
      .slice(0, run.commands.indexOf(test))
      .filter((each) => each.standsAlone && !each.via && each.folder === call.folder);
    const matching = (pattern: RegExp): string =>
      before.flatMap(({ text }) => (pattern.test(text) ? [text] : [])).join(" && ");
    const proposal = {
      setup: matching(INSTALLS) || null,
      prepare: (projects.length === 0 && matching(CONFIGURES)) || undefined,
      gates: [{ name: "test", run: call.text }],
    };
    return { project: { folder: call.folder, ecosystem: "other", proposal }, main: { run, test } };
  }
  return null;
}
