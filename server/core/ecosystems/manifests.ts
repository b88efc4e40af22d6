import { ECOSYSTEMS } from ".";
import type { LockedPackage, LockfileFormat } from "./ecosystem";
import { baseName, fileMatcher } from "./paths";
import type { ManifestFormat } from "./structure/manifest-part";

const FORMATS = new Map(ECOSYSTEMS.flatMap(({ packages }) => Object.entries(packages.lockfiles)));
const MANIFEST_FORMATS = ECOSYSTEMS.flatMap(({ packages }) =>
  packages.formats.map((format) => ({ format, covers: fileMatcher(format.files) })),
);

/** A file that people write, and that decides which dependencies are installed. */
export const isManifest = fileMatcher(ECOSYSTEMS.flatMap(({ packages }) => packages.manifests));

/** A file that a package manager writes from the manifests. After a merge it is regenerated and checked. */
export const isLockfile = fileMatcher([...FORMATS.keys()]);

export function isManifestOrLockfile(path: string): boolean {
  return isManifest(path) || isLockfile(path);
}

/** Set for a manifest that merges by structure. */
export function manifestFormat(path: string): ManifestFormat | undefined {
  return MANIFEST_FORMATS.find(({ covers }) => covers(path))?.format;
}

export function lockfileFormat(path: string): LockfileFormat | undefined {
  return FORMATS.get(baseName(path));
}

/** By `name@version`. Null for a file that is not valid in its format. An empty text stands for no file. */
export function lockedPackages(path: string, text: string): Map<string, LockedPackage> | null {
  try {
    const packages = text === "" ? [] : lockfileFormat(path)?.read(text);
    return packages ? new Map(packages.map((each) => [`${each.name}@${each.version}`, each])) : null;
  } catch {
    return null;
  }
}
