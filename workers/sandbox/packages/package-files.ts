import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { Ecosystem } from "@/server/core/ecosystems/ecosystem";
import type { PackageIndex } from "@/server/core/ecosystems/package-index";
import { fileMatcher } from "@/server/core/ecosystems/paths";
import { declaredDependencies } from "@/server/core/ecosystems/structure/declared-dependencies";
import type { Dependency } from "@/server/core/ecosystems/structure/manifest-part";
import { MillwrightError, needsPerson } from "@/server/core/errors";
import { readablePath } from "@/workers/git/read-trees";
import { MB } from "../process/follow-command";
import type { Sandbox } from "../sandbox";
import type { WorkspaceSpec } from "../setup/workspace-spec";
import { gitStep, pathsIn } from "../workspace/checkout";

export const MAX_FILE_BYTES = 50 * MB;
const FILES_AT_ONCE = 32;

/** A workspace, as the package tools need it. */
export interface PackageWorkspace {
  sandbox: Sandbox;
  spec: WorkspaceSpec;
  /** What an agent's commands are given. */
  env: Record<string, string>;
}

/** One ecosystem's files as they are in a workspace now, those nearest the root first. */
export interface PackageFiles {
  ecosystem: Ecosystem;
  index: PackageIndex;
  manifests: Map<string, string>;
  lockfiles: string[];
  declarationsOf(name: string): (Dependency & { path: string })[];
}

/** Whether a manifest is test data, an example or another project's, and so not one that the project is built from. */
export function isSample(path: string): boolean {
  return /(^|\/)_*(tests?|fixtures?|testdata|examples?|vendor)_*\//.test(path);
}

export function depthOf(path: string): number {
  return path.split("/").length;
}

/** The commit's files, and those that the agent has added. Some may have been deleted since. */
export async function listPaths({ sandbox, spec }: PackageWorkspace): Promise<string[]> {
  return [...Array.from(spec.listing.files.keys(), readablePath), ...pathsIn(await gitStep(sandbox, "untracked"))];
}

/** Leaves out those that are missing or cannot be read. */
export async function readExisting(sandbox: Sandbox, paths: string[]): Promise<Map<string, Buffer>> {
  const read = (path: string): Promise<[string, Buffer][]> =>
    sandbox.readFile(path, MAX_FILE_BYTES).then(
      (bytes) => [[path, bytes]],
      (error) => (needsPerson(error) ? [] : Promise.reject(error)),
    );
  const files: [string, Buffer][] = [];
  for (let at = 0; at < paths.length; at += FILES_AT_ONCE)
    files.push(...(await Promise.all(paths.slice(at, at + FILES_AT_ONCE).map(read))).flat());
  return new Map(files);
}

export function manifestMatcher({ packages }: Ecosystem): (path: string) => boolean {
  return fileMatcher([...packages.manifests, ...packages.formats.flatMap(({ files }) => files)]);
}

/** For each ecosystem that has a registry. */
export async function readPackageFiles({ sandbox }: PackageWorkspace, paths: string[]): Promise<PackageFiles[]> {
  const among = (matches: (path: string) => boolean): string[] =>
    paths.filter(matches).sort((a, b) => depthOf(a) - depthOf(b));
  const all = ECOSYSTEMS.map(async (ecosystem): Promise<PackageFiles[]> => {
    const { index, lockfiles } = ecosystem.packages;
    if (!index) return [];
    const files = await readExisting(sandbox, among(manifestMatcher(ecosystem)));
    const manifests = new Map(Array.from(files, ([path, bytes]) => [path, new TextDecoder().decode(bytes)]));
    const declared = [...manifests].flatMap(([path, text]) =>
      declaredDependencies(path, text).map((each) => ({ ...each, path })),
    );
    const declarationsOf: PackageFiles["declarationsOf"] = (name) =>
      declared.filter((each) => each.name === index.normalName(name));
    return [{ ecosystem, index, manifests, lockfiles: among(fileMatcher(Object.keys(lockfiles))), declarationsOf }];
  });
  return (await Promise.all(all)).flat();
}

/** A name goes into addresses and commands, so nothing is done with it before this. */
export function checkName({ id, name: { pattern, example } }: PackageIndex, name: string): void {
  if (pattern.test(name)) return;
  const advice = `Give the name alone, such as ${example}, and any version apart.`;
  throw new MillwrightError("invalid", `${JSON.stringify(name)} is not the name of a package on ${id}. ${advice}`);
}
