import { posix } from "node:path";
import { checkClaims } from "@/server/core/claims/claims";
import { chooseVersion } from "@/server/core/ecosystems/describe-package";
import { isManifestOrLockfile, manifestFormat } from "@/server/core/ecosystems/manifests";
import { type ChangeSite, commandOf, type DependencyChange } from "@/server/core/ecosystems/package-manager";
import {
  changesOnlyDependencies,
  declaredDependencies,
  isReadable,
} from "@/server/core/ecosystems/structure/declared-dependencies";
import { MillwrightError, messageOf, needsPerson } from "@/server/core/errors";
import type { Defect } from "@/server/core/run/findings/defect";
import { listFirst } from "@/server/core/text/format";
import { quote } from "@/server/core/text/quote";
import { installDependencies, NO_SETUP } from "../setup/run-setup";
import type { ExecResult } from "../workspace/workspace";
import { askRegistry } from "./ask-registry";
import {
  checkName,
  depthOf,
  isSample,
  listPaths,
  MAX_FILE_BYTES,
  manifestMatcher,
  type PackageFiles,
  type PackageWorkspace,
  readExisting,
  readPackageFiles,
} from "./package-files";
import { readUses } from "./read-uses";
import type { DependencyRequest } from "./requests";

type SavedFiles = Map<string, Buffer>;

function refuse(message: string): never {
  throw new MillwrightError("invalid", message);
}

function chooseManifest(
  all: PackageFiles[],
  request: DependencyRequest,
  project: Pick<ChangeSite, "setup" | "has">,
): string {
  const { manifest, add, remove, isDev } = request;
  const managed = all.filter(({ ecosystem }) => ecosystem.packages.manager);
  const known = managed.flatMap(({ manifests }) => [...manifests.keys()].filter(manifestFormat));
  if (manifest !== undefined && known.includes(manifest)) return manifest;

  const names = [...add.map(({ name }) => name), ...remove];
  const isInFolder = (path: string): boolean =>
    manifest === undefined ? !isSample(path) : posix.relative(manifest, posix.dirname(path)) === "";
  const main = managed.flatMap(
    ({ ecosystem, manifests }) => ecosystem.packages.manager?.mainManifests({ ...project, manifests }, isDev) ?? [],
  );
  const declared = managed.flatMap((files) => names.flatMap(files.declarationsOf));
  // A member that inherits its version is not the place to change it.
  const versioned = declared.filter(({ version }) => version !== "" || remove.length > 0);
  const [declaring = [], inheriting = []] = [versioned, declared].map((each) => [
    ...new Set(each.map(({ path }) => path).filter(isInFolder)),
  ]);
  const depth = Math.min(...main.filter(isInFolder).map(depthOf));
  const nearest = main.filter((path) => isInFolder(path) && depthOf(path) === depth);
  const holding = declaring.length > 0 ? declaring : inheriting;
  const choices =
    [nearest.filter((path) => declared.some((each) => each.path === path)), holding, nearest].find(
      (each) => each.length > 0,
    ) ?? [];
  if (choices[0] !== undefined && choices.length === 1) return choices[0];
  if (choices.length > 1) return refuse(`Say which manifest to change: ${listFirst(choices, 20)}.`);
  const others = known.length > 0 ? ` It can change ${listFirst(known, 20)}.` : "";
  return refuse(
    `${manifest ?? "The project"} has no manifest that this tool can change.${others} Edit any other yourself, and call install_dependencies.`,
  );
}

async function saveFiles(workspace: PackageWorkspace): Promise<SavedFiles> {
  return readExisting(workspace.sandbox, (await listPaths(workspace)).filter(isManifestOrLockfile));
}

function differing(before: SavedFiles, after: SavedFiles): string[] {
  const paths = new Set([...before.keys(), ...after.keys()]);
  return [...paths].filter((path) => before.get(path)?.toString("latin1") !== after.get(path)?.toString("latin1"));
}

async function restore(workspace: PackageWorkspace, before: SavedFiles): Promise<void> {
  for (const path of differing(before, await saveFiles(workspace))) {
    const bytes = before.get(path);
    if (bytes) await workspace.sandbox.writeFile(path, bytes);
    else await workspace.sandbox.capture({ command: commandOf("rm", "-f", "--", path) });
  }
}

/** What the contract's checks would say of these files. A tree that is thrown away has no claims. */
function breaches(
  { spec }: PackageWorkspace,
  claims: readonly string[] | undefined,
  paths: string[],
  isFree: (path: string) => boolean,
): Defect[] {
  const changes = paths.map((path) => ({ path, status: "modified" as const, blob: null, added: 0, removed: 0 }));
  return claims ? checkClaims({ changes, claims, protectedPaths: spec.options.settings.protected, isFree }) : [];
}

function refuseProtected(defects: Defect[]): void {
  const file = defects.find(({ rule }) => rule === "protected-file")?.file;
  if (file)
    refuse(`${file} is protected, and the signed plan does not name it. Do without the change, or call give_up.`);
}

/** What the project now has of each package. */
async function describeOutcome(
  workspace: PackageWorkspace,
  path: string,
  { add, remove }: DependencyChange,
): Promise<string[]> {
  const files = (await readPackageFiles(workspace, await listPaths(workspace))).find(({ manifests }) =>
    manifests.has(path),
  );
  if (!files) return [];
  const uses = await readUses(workspace, files, { names: [...add.map(({ name }) => name), ...remove], manifest: path });
  const warning = "The project's set-up does not install it from there, so the gates will lack it too.";
  return uses.map(({ text, isMissing }, at) => (isMissing && at < add.length ? `${text} ${warning}` : text));
}

/**
 * Adds, upgrades and removes packages with the project's own package manager. After a failure every manifest and lockfile is
 * as it was. Throws `invalid` for a request that cannot be tried.
 */
export async function changeDependencies(
  workspace: PackageWorkspace,
  request: DependencyRequest,
  claims: readonly string[] | undefined,
): Promise<ExecResult> {
  const { sandbox, spec } = workspace;
  const setup = spec.options.settings.setup || refuse(NO_SETUP);
  const paths = await listPaths(workspace);
  const all = await readPackageFiles(workspace, paths);
  const project = { setup, has: (path: string) => paths.includes(path) };
  const path = chooseManifest(all, request, project);
  const files = all.find(({ ecosystem }) => manifestMatcher(ecosystem)(path)) as PackageFiles;
  const { index, manifests } = files;
  if (!isReadable(path, manifests.get(path)))
    refuse(`${path} is not valid, or not in UTF-8. Mend it first, or edit it and call install_dependencies.`);
  const inManifest = declaredDependencies(path, manifests.get(path));
  const declared: ChangeSite["declared"] = (name) =>
    inManifest.filter((each) => !name || each.name === index.normalName(name));
  for (const name of [...request.add.map((each) => each.name), ...request.remove]) checkName(index, name);
  for (const name of request.remove) if (declared(name).length === 0) refuse(`${path} does not declare ${name}.`);
  for (const { name } of request.add) {
    if (declared(name).some(({ isFromRegistry }) => !isFromRegistry))
      refuse(`${path} does not take ${name} from the registry. Edit it, and call install_dependencies.`);
  }
  refuseProtected(breaches(workspace, claims, [path], () => true));

  const before = await saveFiles(workspace);
  const outputs: string[] = [];
  let hasInstalled = false;
  async function install(command?: string): Promise<string> {
    const { exitCode, output, stoppedBy } = await installDependencies(sandbox, spec, command);
    outputs.push(output.trim());
    if (exitCode !== 0 || stoppedBy)
      refuse(stoppedBy ?? `${command ? "The package manager" : "The project's set-up"} failed.`);
    hasInstalled = true;
    return output;
  }
  const site: ChangeSite = {
    ...project,
    path,
    manifests,
    declared,
    run: (command) => install(`cd ${quote(`./${posix.dirname(path)}`)} && ${command}`),
    runSetup: async () => void (await install()),
    read: async (file) => String(await sandbox.readFile(file, MAX_FILE_BYTES)),
    write: (file, text) => sandbox.writeFile(file, text),
    newest: async (name) => chooseVersion(name, await askRegistry(spec, files, name)).version,
  };
  const printed = (...lines: string[]): string => [...outputs, lines.join("\n")].filter(Boolean).join("\n\n");
  try {
    await files.ecosystem.packages.manager?.change(request, site);
    const after = await saveFiles(workspace);
    const changed = differing(before, after);
    // For Go, a name may be that of a package within a module.
    const now = declaredDependencies(path, after.get(path)?.toString());
    const lost = request.add.find(
      ({ name }) => !now.some((each) => `${index.normalName(name)}/`.startsWith(`${each.name}/`)),
    );
    if (lost) refuse(`The package manager did not add ${lost.name} to ${path}.`);
    const isFree = (file: string): boolean =>
      changesOnlyDependencies(file, before.get(file)?.toString(), after.get(file)?.toString());
    const defects = breaches(workspace, claims, changed, isFree);
    refuseProtected(defects);
    const output = printed(
      changed.length > 0 ? `Changed ${listFirst(changed, 20)}.` : "No file had to change.",
      ...(await describeOutcome(workspace, path, request)),
      ...defects.map(
        ({ summary }) =>
          `${summary} Only a list of dependencies, and a lockfile with it, needs no claim, so call request_file.`,
      ),
    );
    return { exitCode: 0, output, stoppedBy: null };
  } catch (error) {
    await restore(workspace, before);
    if (!needsPerson(error)) throw error;
    // An earlier step may have installed or removed packages.
    if (hasInstalled) await installDependencies(sandbox, spec).then(() => restore(workspace, before));
    return {
      exitCode: 1,
      output: printed(`${messageOf(error)} The manifests and lockfiles are as they were.`),
      stoppedBy: null,
    };
  }
}
