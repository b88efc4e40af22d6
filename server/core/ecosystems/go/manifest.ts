import { type ManifestFormat, type ManifestPart, readLines } from "../structure/manifest-part";
import { compareVersions } from "../versions";

const LINE = /(\s*)((?:(?!\/\/)\S|[ \t]+(?!\/\/)(?=\S))*)([^\r\n]*)/gy;
const SET_ONCE = /^(module|go|toolchain)$/;

export function isIndirect({ note }: ManifestPart): boolean {
  return /^\s*\/\/\s*indirect\b/.test(note);
}

function versionOf({ value }: ManifestPart): string {
  return value.replace(/^.*\s|^go/g, "");
}

/**
 * Go moves an entry between `require x` and `require ( x )` as it sees fit. So an entry is known by its verb and its module,
 * in a block or not, and the lines that open and close a block are parts like any other.
 */
export const goMod: ManifestFormat = {
  files: ["go.mod"],
  read(text) {
    const blocks = new Map<string, number>();
    let block = "";
    return readLines(text, LINE, (line) => {
      const opened = /^(\w+)\s*\($/.exec(line)?.[1];
      if (opened) blocks.set(opened, (blocks.get(opened) ?? 0) + 1);
      if (opened || line === ")") {
        const verb = opened ?? block;
        block = opened ?? "";
        return { key: `${verb} ${opened ? "(" : ")"} ${blocks.get(verb)}`, isBracket: true };
      }
      const label = block ? "" : (/^\w+\s+/.exec(line)?.[0] ?? "");
      const [verb, value] = [block || label.trim(), line.slice(label.length)];
      if (SET_ONCE.test(verb)) return { key: verb, label, value };
      if (verb !== "require") return { key: `${verb} ${value.split("=")[0]?.trim()}`, label, value };
      const [name = "", version = ""] = value.replaceAll('"', "").split(/\s+/);
      return { key: `require ${name}`, label, value, dependency: { name, version, section: [], isFromRegistry: true } };
    });
  },
  // Nobody chose these versions: they are the least that some dependency needs, and Go takes the highest.
  settle(standing, incoming) {
    const order = compareVersions(versionOf(standing), versionOf(incoming)) || Number(isIndirect(incoming)) - 0.5;
    const [lower, higher] = order < 0 ? [standing, incoming] : [incoming, standing];
    return isIndirect(lower) || /^(go|toolchain)$/.test(standing.key) ? higher : null;
  },
  tidy(merged) {
    let isInBlock = false;
    const parts = merged.parts.map((part) => {
      if (part.isBracket) isInBlock = part.value !== ")";
      if (part.isBracket || part.isComment || isInBlock === (part.label === "")) return part;
      return isInBlock
        ? { ...part, space: "\n\t", label: "" }
        : { ...part, space: "\n\n", label: `${part.key.split(" ")[0]} ` };
    });
    return { ...merged, parts };
  },
};
