import { z } from "zod";
import { SOURCES } from "@/server/core/ecosystems/sources";
import { listFirst } from "@/server/core/text/format";
import { keepStart } from "./cut-output";
import { defineTool, failure, pathSchema, type Tool } from "./tool";

const LANGUAGES = "JavaScript, TypeScript and Python";

function list(files: string[], none: string): string {
  const { text, count } = keepStart(files, 200);
  return count < files.length ? `${text}\n[and ${files.length - count} more]` : text || `(${none})`;
}

function hasKnownImports(path: string): boolean {
  return SOURCES.some(({ imports }) => imports?.files.test(path));
}

/** `imports` has an entry for each of the commit's `files` that was read. */
export function importsTool({ files, imports }: { files: string[]; imports: Record<string, string[]> }): Tool {
  const wasRead = (path: string): boolean => Object.hasOwn(imports, path);
  return defineTool({
    name: "imports",
    description: `List the repository's files that a file imports, and that import it. It reads ${LANGUAGES}, as committed.`,
    schema: z.object({ path: pathSchema }),
    async run({ path }) {
      if (!files.includes(path)) {
        const isFolder = path === "." || files.some((file) => file.startsWith(path.replace(/\/?$/, "/")));
        return failure(isFolder ? `${path} is a folder. Name one file.` : `The commit has no file ${path}.`);
      }
      const importers = Object.keys(imports).filter((each) => imports[each]?.includes(path));
      if (!hasKnownImports(path) && importers.length === 0)
        return failure(
          `${path} was not read: this tool knows only ${LANGUAGES}, and none of those imports it. Use grep.`,
        );
      const own = wasRead(path)
        ? list(imports[path] ?? [], "no file of this repository")
        : "(It was not read. Use grep.)";
      const unread = files.filter((file) => hasKnownImports(file) && !wasRead(file));
      const note = `[Not searched, being too large, too many or third-party: ${listFirst(unread, 5)}.]`;
      const by = list(importers, `no file in ${LANGUAGES}, by a name that could be resolved`);
      return { output: `${path} imports:\n${own}\n\nImported by:\n${by}${unread.length > 0 ? `\n${note}` : ""}` };
    },
  });
}
