import { isDeepStrictEqual } from "node:util";
import { isManifest, manifestFormat } from "../manifests";
import { type Dependency, type ManifestPart, valuesIn } from "./manifest-part";
import { declaredIn, readManifest } from "./read-manifest";

function partsOf(path: string, text: string | undefined): ManifestPart[] | undefined {
  const format = manifestFormat(path);
  return format && text !== undefined ? readManifest(format, text)?.list.parts : undefined;
}

export function isReadable(path: string, text: string | undefined): boolean {
  return partsOf(path, text) !== undefined;
}

/** Empty for a manifest that cannot be read. */
export function declaredDependencies(path: string, text: string | undefined): Dependency[] {
  const format = manifestFormat(path);
  return format ? declaredIn(format, text ?? "") : [];
}

/**
 * Whether a manifest changed only in which packages it takes from its registry. A script, a setting, or a dependency from
 * anywhere else counts as more. So does any change to a file whose new dependencies people would not be told of.
 */
export function changesOnlyDependencies(path: string, before: string | undefined, after: string | undefined): boolean {
  const [old, now] = [before, after].map((text) => {
    const parts = partsOf(path, text);
    return (
      parts && valuesIn(parts, ({ dependency, isBracket }) => isBracket === true || dependency?.isFromRegistry === true)
    );
  });
  return isManifest(path) && old !== undefined && isDeepStrictEqual(old, now);
}
