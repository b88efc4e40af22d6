import { posix } from "node:path";
import picomatch from "picomatch";
import { inFolder } from "../paths";
import { asObject, readObject, readYamlText, tableAt } from "../read-config";
import { MANIFEST, scriptsOf } from "./package-scripts";

/** A package.json, read. `folder` is empty for the project's own. */
export interface NodePackage {
  folder: string;
  text: string;
  manifest: Record<string, unknown>;
  scripts: Record<string, string>;
  /** The names of its dependencies of every kind. */
  uses: string[];
}

const SECTIONS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const MAX_MEMBERS = 500;

export function readPackage(folder: string, text: string): NodePackage {
  const manifest = readObject(text);
  const uses = SECTIONS.flatMap((section) => Object.keys(tableAt(manifest, section)));
  return { folder, text, manifest, scripts: scriptsOf(text), uses };
}

/** The folders of a workspace's packages. `pnpmWorkspace` is the text of the pnpm-workspace.yaml beside `root`. */
export function memberFolders(root: NodePackage, pnpmWorkspace: string | undefined, paths: string[]): string[] {
  const { workspaces } = root.manifest;
  const pnpm = readYamlText(pnpmWorkspace);
  const globs = [Array.isArray(workspaces) ? workspaces : asObject(workspaces).packages, pnpm.packages]
    .flat()
    .filter((glob): glob is string => typeof glob === "string" && /^!?[^!].{0,200}$/.test(glob));
  const matcher = (chosen: string[]): ((path: string) => boolean) =>
    picomatch(chosen.map((glob) => posix.join(glob.replace(/^!/, ""), MANIFEST)));
  const isListed = matcher(globs.filter((glob) => !glob.startsWith("!")));
  const isLeftOut = matcher(globs.filter((glob) => glob.startsWith("!")));
  return paths
    .filter((path) => path.endsWith(`/${MANIFEST}`) && isListed(path) && !isLeftOut(path))
    .slice(0, MAX_MEMBERS)
    .map((path) => inFolder(root.folder, posix.dirname(path)));
}

/** `wanted` and the packages among `all` that they depend on, each after its dependencies. */
export function inBuildOrder<Package extends NodePackage>(wanted: Package[], all: Package[]): Package[] {
  const byName = new Map(all.map((each) => [each.manifest.name, each]));
  const seen = new Set<Package>();
  const visit = (each: Package | undefined): Package[] => {
    if (!each || seen.has(each)) return [];
    seen.add(each);
    return [...each.uses.flatMap((name) => visit(byName.get(name))), each];
  };
  return wanted.flatMap(visit);
}
