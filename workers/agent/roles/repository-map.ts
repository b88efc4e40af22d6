import { z } from "zod";
import { keepStart } from "../tools/cut-output";
import { defineTool, type Tool } from "../tools/tool";
import { paragraphs, section } from "./sections";

type Imports = Record<string, string[]>;

const MAX_LISTED = 400;
const MAX_GRAPH_CHARACTERS = 12_000;

/** Every file if there are few; otherwise folders with counts, as deep as fits. */
export function filesSection(files: string[]): string {
  if (files.length === 0) return section("files", "The repository has no files yet.");
  if (files.length <= MAX_LISTED) return section("files", files.join("\n"));
  let lines: string[] = [];
  for (const depth of [4, 3, 2, 1]) {
    const counts = new Map<string, number>();
    for (const file of files) {
      const folder = file.split("/").slice(0, -1).slice(0, depth).join("/");
      const entry = folder ? `${folder}/` : file;
      counts.set(entry, (counts.get(entry) ?? 0) + 1);
    }
    lines = [...counts].map(([entry, count]) => (entry.endsWith("/") ? `${entry} (${count} files)` : entry));
    if (lines.length <= MAX_LISTED) break;
  }
  const note = `${files.length} files in all. Use glob to look inside a folder.`;
  return section("files", paragraphs(lines.slice(0, MAX_LISTED).join("\n"), note));
}

function importersOf(imports: Imports): Map<string, string[]> {
  const importers = new Map<string, string[]>();
  for (const [file, targets] of Object.entries(imports)) {
    for (const target of targets) {
      const known = importers.get(target);
      if (known) known.push(file);
      else importers.set(target, [file]);
    }
  }
  return importers;
}

/** The whole graph if it is small; otherwise the modules that most files depend on. */
export function importsSection(imports: Imports): string {
  const edges = Object.entries(imports).filter(([, targets]) => targets.length > 0);
  const whole = edges.map(([file, targets]) => `${file} -> ${targets.join(", ")}`).join("\n");
  if (whole.length <= MAX_GRAPH_CHARACTERS) return section("imports", whole);
  const busiest = [...importersOf(imports)].sort((a, b) => b[1].length - a[1].length).slice(0, 60);
  const lines = busiest.map(([file, importers]) => `${file} is imported by ${importers.length}`);
  return section(
    "imports",
    paragraphs(lines.join("\n"), "These are the most imported. The imports tool has the rest."),
  );
}

export function importsTool(imports: Imports): Tool {
  const list = (files: string[] = []): string => {
    const { text, count } = keepStart(files, 200);
    return count < files.length ? `${text}\n[and ${files.length - count} more]` : text || "(none)";
  };
  return defineTool({
    name: "imports",
    description:
      "List the repository's files that a JavaScript, TypeScript or Python file imports, and that import it.",
    schema: z.object({ path: z.string() }),
    async run({ path }) {
      const file = path.replace(/^\.\//, "");
      const own = Object.hasOwn(imports, file) ? imports[file] : [];
      return { output: `${file} imports:\n${list(own)}\n\nImported by:\n${list(importersOf(imports).get(file))}` };
    },
  });
}
