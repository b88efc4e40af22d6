import { ecosystemOf } from "@/server/core/ci/check-kinds";
import type { CiFiles } from "@/server/core/ci/ci-job";
import { isInside, type Project } from "@/server/core/ci/project";
import { type CiRun, commandsInFolder } from "@/server/core/ci/read-ci";
import { ECOSYSTEMS, INSTALL_FOLDERS } from "@/server/core/ecosystems";
import type { Ecosystem, ProjectFolder } from "@/server/core/ecosystems/ecosystem";
import { isLockfile } from "@/server/core/ecosystems/manifests";
import { baseName, inFolder, within } from "@/server/core/ecosystems/paths";
import { isTestPath, mayHoldTests } from "@/server/core/ecosystems/sources";
import { findRunners, isTestGate } from "@/server/core/gates/commands/find-runners";
import type { Gate } from "./repo-settings";

const NEVER_PROJECT = /^(\..*|docs?|examples?|requirements|vendor)$/;
const RARELY_PROJECT =
  /^[._]|^(requirements|vendor(ed)?|third[-_]?party|3rdparty|external|extern|deps|contrib|templates?|playgrounds?|sandbox|tutorials?|fuzz\w*)$|(^|[-_])(docs?|documentation|examples?|samples?|demos?|fixtures?|bench(es|marks?)?|tests?)($|[-_])/i;
/** Beside a project at the root, a folder is a part of the product if it has such a name, or if CI works in it. */
const PART_OF_PRODUCT =
  /^((apps|services)\/[^/]+|([^/]+\/)?(\w+[-_])?(front-?end|back-?end|ui|web|web-?(app|ui)|client|server|api|app|dashboard|admin|worker))$/i;
const MAX_CANDIDATES = 200;
const MAX_PROJECTS = 12;

const MARKERS = new Set(ECOSYSTEMS.flatMap(({ proposal }) => proposal?.markers ?? []));

/**
 * The folders that may hold a project, down to two levels below the root, outer ones first. One with a name such as
 * `demo-app` counts if `declared` names it, or if it lies at the top and there is no other project.
 */
export function candidateFolders(paths: string[], declared: string | null): string[] {
  const holders = paths
    .filter((path) => MARKERS.has(baseName(path)) && !isTestPath(path))
    .map((path) => path.split("/").slice(0, -1))
    .filter((parts) => parts.length <= 2)
    .filter((parts) => !parts.some((part) => NEVER_PROJECT.test(part) || INSTALL_FOLDERS.includes(part)));
  const isLikely = (parts: string[]): boolean => !parts.some((part) => RARELY_PROJECT.test(part));
  const hasLikely = holders.some(isLikely);
  const folders = holders
    .filter((parts) => isLikely(parts) || (!hasLikely && parts.length === 1) || namesFolder(declared, parts.join("/")))
    .map((parts) => parts.join("/"))
    .filter(Boolean);
  const depthOf = (folder: string): number => folder.split("/").length;
  return ["", ...[...new Set(folders)].sort((left, right) => depthOf(left) - depthOf(right)).slice(0, MAX_CANDIDATES)];
}

/** As a whole word: `npm run build` does not name `ui`. */
function namesFolder(declared: string | null, folder: string): boolean {
  return ` ${declared ?? ""} `
    .replace(/\.\/|[\s"'=;&|()]/g, " ")
    .replaceAll("/", " / ")
    .includes(` ${folder.replaceAll("/", " / ")} `);
}

/** Each project of a repository once, with what its language proposes. */
export function findProjects(options: {
  files: CiFiles;
  folders: string[];
  runs: CiRun[];
  own: Pick<ProjectFolder, "declaredCommands" | "declaredSetup" | "declaredPrepare">;
  /** The text of the set-up and gates in millwright.yml, if it has either. Only the folders that they name are added. */
  declared: string | null;
}): Project[] {
  const { files, folders, runs, own, declared } = options;
  const tracked = new Set(files.paths.filter((path) => MARKERS.has(baseName(path)) || isLockfile(baseName(path))));
  const isMarked = (folder: string, { proposal }: Ecosystem): boolean =>
    proposal?.markers.some((marker) => tracked.has(inFolder(folder, marker))) ?? false;
  const pathsIn = (folder: string, without: string[]): string[] => {
    const inside = folder === "" ? files.paths : files.paths.filter((path) => path.startsWith(`${folder}/`));
    const own = without.length === 0 ? inside : inside.filter((path) => !without.some((other) => within(other, path)));
    return folder === "" ? own : own.map((path) => path.slice(folder.length + 1));
  };
  const propose = (folder: string, ecosystem: Ecosystem, without: string[] = []): Project[] => {
    const proposal = ecosystem.proposal?.propose({
      paths: pathsIn(folder, without),
      read: (path) => files.read(inFolder(folder, path)),
      ...own,
      ciCommands: commandsInFolder(runs, folder),
      isTestPath,
    });
    return proposal ? [{ folder, ecosystem: ecosystem.name, proposal }] : [];
  };
  const hasTestFiles = (folder: string, { source }: Ecosystem, without: string[]): boolean =>
    pathsIn(folder, without).some((path) => (source?.files.test(path) ?? true) && mayHoldTests(path));
  const onlyPublishesSite = ({ runsTests, steps }: CiRun): boolean =>
    !runsTests && steps.some(({ action }) => /-pages\b/.test(action?.name ?? ""));
  const commands = runs.flatMap((run) => (run.workflow && !onlyPublishesSite(run) ? run.commands : []));
  const ciWorksIn = (folder: string, { name }: Ecosystem, kind?: "test"): boolean =>
    commands.some(
      (each) =>
        (each.folder === folder ||
          each.words.some((word) => word.replace(/^(--[\w-]+=)?(\.\/)?|\/$/g, "") === folder)) &&
        ecosystemOf(each.words) === name &&
        (!kind || each.kind === kind),
    );
  const hasRootManifest = ECOSYSTEMS.some((ecosystem) => isMarked("", ecosystem));
  const ciRunsTests = commands.some(({ kind }) => kind === "test");

  const found: (Project & { rules: Ecosystem; hasTests: boolean })[] = [];
  for (const folder of folders) {
    for (const rules of ECOSYSTEMS.filter((each) => isMarked(folder, each) && found.length < MAX_PROJECTS)) {
      const outer = found.filter((each) => isInside(folder, each.folder) && each.folder !== folder);
      const parent = outer.findLast((each) => each.rules === rules);
      const isLocked = Object.keys(rules.packages.lockfiles).some((name) => tracked.has(inFolder(folder, name)));
      const isWorkspace = (at: string): boolean =>
        Object.entries(rules.proposal?.workspaceSigns ?? {}).some(([name, sign]) =>
          sign.test(files.read(inFolder(at, name)) ?? ""),
        );
      const isMember =
        parent && isWorkspace(parent.folder) && (rules.name === "go" || !isLocked || !ciWorksIn(folder, rules, "test"));
      const isUsual = folder === "" || (!hasRootManifest && !folder.includes("/"));
      if (isMember || (parent?.hasTests && !isLocked)) continue;
      const inner = isWorkspace(folder)
        ? []
        : folders.filter((each) => each !== folder && isInside(each, folder) && isMarked(each, rules));
      const hasTests = hasTestFiles(folder, rules, inner);
      const isWanted = outer.some((each) => each.hasTests)
        ? !ciRunsTests && PART_OF_PRODUCT.test(folder)
        : hasTests || PART_OF_PRODUCT.test(folder);
      if (!isUsual && !(declared === null ? isWanted || ciWorksIn(folder, rules) : namesFolder(declared, folder)))
        continue;
      found.push(...propose(folder, rules).map((project) => ({ ...project, rules, hasTests })));
    }
  }
  // Beside a real project, stray test files in another language are more likely its fixtures.
  if (found.length === 0) return ECOSYSTEMS.flatMap((ecosystem) => propose("", ecosystem));

  return found.flatMap(({ rules, hasTests, ...first }): Project[] => {
    const { folder } = first;
    const inner = found
      .filter((each) => each.rules === rules && each.folder !== folder && isInside(each.folder, folder))
      .map((each) => each.folder);
    const [project = first] = inner.length > 0 ? propose(folder, rules, inner) : [];
    const othersTest = found.some((each) => each.hasTests && (each.folder !== folder || each.rules !== rules));
    const drivesApp = folder !== "" && rules.proposal?.drivesApp?.((path) => files.read(inFolder(folder, path)));
    const gates = project.proposal.gates.filter((gate) => !(othersTest && (!hasTests || drivesApp) && runsTests(gate)));
    // A manifest that only calls into the projects below it would install them a second time.
    const isShell = inner.length > 0 && gates.length === 0 && declared === null;
    return isShell ? [] : [{ ...project, proposal: { ...project.proposal, gates } }];
  });
}

export function runsTests(gate: Gate): boolean {
  return isTestGate(findRunners(gate, null));
}
