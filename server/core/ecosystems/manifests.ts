import { ECOSYSTEMS } from ".";
import { fileMatcher } from "./paths";

/** A file that people write, and that decides which dependencies are installed. */
export const isManifest = fileMatcher(ECOSYSTEMS.flatMap(({ packages }) => packages.manifests));

/** A file that a package manager writes from the manifests. After a merge it is regenerated and checked. */
export const isLockfile = fileMatcher(ECOSYSTEMS.flatMap(({ packages }) => Object.keys(packages.lockfiles)));

export function isManifestOrLockfile(path: string): boolean {
  return isManifest(path) || isLockfile(path);
}
