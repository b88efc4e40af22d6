import { isDeepStrictEqual } from "node:util";
import { diffArrays } from "diff";
import { manifestFormat } from "../manifests";
import { listText, valuesIn } from "./manifest-part";
import { changedSide, mapSides, PartMerger, type ThreeSides } from "./merge-parts";
import { manifestText, readManifest } from "./read-manifest";

function withMarkers(standing: string, incoming: string, labels: [string, string]): string {
  const lines: string[] = [];
  let [ours, theirs]: [string[], string[]] = [[], []];
  for (const { added, removed, value } of diffArrays(`${standing}\n`.split("\n"), `${incoming}\n`.split("\n"))) {
    if (removed) ours = value;
    else if (added) theirs = value;
    else {
      if (ours.length + theirs.length > 0)
        lines.push(`<<<<<<< ${labels[0]}`, ...ours, "=======", ...theirs, `>>>>>>> ${labels[1]}`);
      [ours, theirs] = [[], []];
      lines.push(...value);
    }
  }
  return lines.slice(0, -1).join("\n");
}

/**
 * Merges a manifest that two sides changed, entry by entry. Where they disagree, the text has conflict markers
 * around just that. Null leaves the file to git's merge of lines.
 */
export function mergeManifest(
  path: string,
  texts: ThreeSides<string>,
  labels: [string, string],
): { text: string; isConflict: boolean } | null {
  const format = manifestFormat(path);
  const { base, standing, incoming } = mapSides(texts, (text) => (format ? readManifest(format, text) : null));
  if (!format || base === null || !standing || !incoming) return null;
  const manifests = { base, standing, incoming };
  const lists = mapSides(manifests, ({ list }) => list);
  const form = {
    hasBom: changedSide(mapSides(manifests, ({ hasBom }) => hasBom)),
    hasCrlf: changedSide(mapSides(manifests, ({ hasCrlf }) => hasCrlf)),
  };
  const { merged, clashes } = new PartMerger(format, lists, "standing");
  if (clashes.length > 0) {
    if (clashes.every(({ mayMergeByLines }) => mayMergeByLines)) return null;
    const other = new PartMerger(format, lists, "incoming").merged;
    const marked = withMarkers(listText(merged), listText(other), labels);
    return { text: manifestText(marked, form), isConflict: true };
  }
  // Parts that were valid apart may read differently together, as when a table is defined twice.
  const text = manifestText(listText(merged), form);

  const reread = readManifest(format, text);
  return reread && isDeepStrictEqual(valuesIn(reread.list.parts), valuesIn(merged.parts))
    ? { text, isConflict: false }
    : null;
}
