import { z } from "zod";
import { tally } from "@/server/core/gates/reports/test-names";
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
    const entries = files.map((file) => {
      const folder = file.split("/").slice(0, -1).slice(0, depth).join("/");
      return folder ? `${folder}/` : file;
    });
    lines = [...tally(entries)].map(([entry, count]) => (entry.endsWith("/") ? `${entry} (${count} files)` : entry));
    if (lines.length <= MAX_LISTED) break;
  }
  const note = `${files.length} files in all. Use glob to look inside a folder.`;
  return section("files", paragraphs(lines.slice(0, MAX_LISTED).join("\n"), note));
}

/** The whole graph if it is small; otherwise the modules that most files depend on. */
export function importsSection(imports: Imports): string {
  const edges = Object.entries(imports).filter(([, targets]) => targets.length > 0);
  const whole = edges.map(([file, targets]) => `${file} -> ${targets.join(", ")}`).join("\n");
  if (whole.length <= MAX_GRAPH_CHARACTERS) return section("imports", whole);
  const busiest = [...tally(Object.values(imports).flat())].sort((a, b) => b[1] - a[1]);
  const lines = busiest.slice(0, 60).map(([file, count]) => `${file} is imported by ${count}`);
  const note = "These are the most imported. The imports tool has the rest.";
  return section("imports", paragraphs(lines.join("\n"), note));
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
      const importers = Object.keys(imports).filter((each) => imports[each]?.includes(file));
      return { output: `${file} imports:\n${list(own)}\n\nImported by:\n${list(importers)}` };
    },
  });
}
