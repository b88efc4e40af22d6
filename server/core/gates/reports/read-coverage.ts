import { inFolder } from "@/server/core/ecosystems/paths";
import { descendants, readXml } from "./read-xml";
import { relativeTo } from "./report";

/** By path from the repository's root: the lines that hold code, and whether each ran. */
export type Coverage = Record<string, { ran: number[]; missed: number[] }>;

/** lcov, Cobertura or Clover. Null if the text is none of them. `folder` is where the gate ran. */
export function readCoverage(options: { text: string; root: string; folder: string }): Coverage | null {
  const { text, root, folder } = options;
  const coverage: Coverage = Object.create(null);
  const add = (path: string, hits: Record<string, string>[]): void => {
    const file = path.startsWith("/") ? relativeTo(root, path) : inFolder(folder, relativeTo(root, path));
    coverage[file] ??= { ran: [], missed: [] };
    for (const hit of hits) coverage[file][Number(hit.hits) > 0 ? "ran" : "missed"].push(Number(hit.number));
  };
  if (!text.trimStart().startsWith("<")) {
    const [, ...records] = text.split(/^SF:/m);
    for (const record of records) {
      const hits = [...record.matchAll(/^DA:(\d+),(\d+)/gm)].map(([, number = "", hits = ""]) => ({ number, hits }));
      add(record.slice(0, record.indexOf("\n")).trim(), hits);
    }
    return records.length > 0 ? coverage : null;
  }
  const top = readXml(text);
  if (typeof top === "string" || top.tag !== "coverage") return null;
  if (top.children.some(({ tag }) => tag === "project")) {
    for (const file of descendants(top, "file")) {
      const lines = descendants(file, "line").map(({ attributes }) => attributes);
      const hits = lines.map(({ num = "", count = "" }) => ({ number: num, hits: count }));
      add(file.attributes.path ?? file.attributes.name ?? "", hits);
    }
    return coverage;
  }
  const sources = descendants(top, "source").map((source) => source.text.replace(/\/$/, ""));
  for (const element of descendants(top, "class")) {
    const name = element.attributes.filename ?? "";
    const hits = descendants(element, "line").map(({ attributes }) => attributes);
    // The format does not say under which of its sources a file lies; only the real one can match a changed path.
    for (const source of name.startsWith("/") || sources.length === 0 ? [""] : sources)
      add(inFolder(source, name), hits);
  }
  return coverage;
}
