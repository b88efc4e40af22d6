import { ECOSYSTEMS } from "@/server/core/ecosystems";
import { baseName, fileMatcher } from "@/server/core/ecosystems/paths";
import type { EditedFile } from "./edited-file";

/** Direct dependencies that a manifest gained, each with the version as written. */
export function newDependencies(files: EditedFile[]): string[] {
  const found = ECOSYSTEMS.flatMap(({ packages }) => {
    const isOwnManifest = fileMatcher(packages.manifests);
    return files.flatMap(({ path, before, after }) => {
      if (!isOwnManifest(path)) return [];
      const listedIn = (text = ""): Map<string, string> => new Map(packages.dependenciesIn(baseName(path), text));
      const known = listedIn(before);
      return [...listedIn(after)].filter(([name]) => !known.has(name)).map(([, written]) => written);
    });
  });
  return [...new Set(found)].sort();
}
