import { tally } from "@/server/core/gates/reports/test-names";
import { plural } from "@/server/core/text/format";
import { paragraphs, section } from "./sections";

type Imports = Record<string, string[]>;

/** The map only says where to start. The planner has tools for the rest. */
const MAX_LISTED = 60;
const MAX_BUSIEST = 10;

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
    lines = [...tally(entries)].map(([entry, count]) =>
      entry.endsWith("/") ? `${entry} (${plural(count, "file")})` : entry,
    );
    if (lines.length <= MAX_LISTED) break;
  }
  const note = `${files.length} files in all. Use glob to look inside a folder.`;
  return section("files", paragraphs(lines.slice(0, MAX_LISTED).join("\n"), note));
}

/** The modules that most files depend on, and so the costliest to change. */
export function importsSection(imports: Imports): string {
  const shared = [...tally(Object.values(imports).flat())].filter(([, count]) => count > 1);
  const busiest = shared.sort((a, b) => b[1] - a[1]).slice(0, MAX_BUSIEST);
  return section("most-imported", busiest.map(([file, count]) => `${file} (by ${count} files)`).join("\n"));
}
