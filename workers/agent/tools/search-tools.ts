import picomatch from "picomatch";
import { z } from "zod";
import { INSTALL_FOLDERS } from "@/server/core/ecosystems";
import { keepStart, noteOnReplacements } from "./cut-output";
import { argumentSchema, defineTool, failure, type ToolContext, type ToolResult } from "./tool";

const MAX_MATCHES = 300;
const MAX_LINE = 400;
const SKIPPED = [".git", ...INSTALL_FOLDERS];

const folder = argumentSchema.nullish().describe("Search only here");

function shorten(line: string): string {
  const characters = [...line];
  return characters.length > MAX_LINE ? `${characters.slice(0, MAX_LINE).join("")} [line cut]` : line;
}

/** Patterns travel as variables, and are matched in the sandbox, where a slow one meets a time limit. */
async function search(context: ToolContext, command: string, env: Record<string, string>): Promise<ToolResult> {
  const { output, stoppedBy } = await (await context.workspace()).exec({
    command: `${command} | head -n ${MAX_MATCHES + 1} | sed 's|^\\./||' | cut -b 1-${4 * (MAX_LINE + 1)}`,
    env,
    timeoutMs: 60_000,
    signal: context.signal,
  });
  context.signal.throwIfAborted();
  if (stoppedBy) return failure(stoppedBy);
  const lines = output.split("\n").filter(Boolean).map(shorten);
  if (lines.length === 0) return { output: "No matches." };
  const { text, count } = keepStart(lines, MAX_MATCHES);
  const more = count < lines.length ? ["[More matches are not shown. Narrow the search.]"] : [];
  return {
    output: [text, ...more, ...noteOnReplacements(text)].join("\n"),
    isError: lines.every((line) => /^(grep|find): /.test(line)),
  };
}

function startOf(path: string | null | undefined): string {
  return path?.startsWith("/") ? path : `./${path ?? ""}`;
}

export const grepTool = defineTool({
  name: "grep",
  description: "Search the contents of files with a Perl-style regular expression. Gives path:line:text.",
  schema: z.object({ pattern: argumentSchema.describe("Start it with (?i) to ignore case"), path: folder }),
  run({ pattern, path }, context) {
    const skip = SKIPPED.map((name) => `--exclude-dir=${name}`).join(" ");
    // In one step, -I would also pass over each line that is not UTF-8, without a word.
    const command = `grep -rlZIP ${skip} -e "$PATTERN" "$START" | xargs -0r grep -anHP -e "$PATTERN" 2>/dev/null`;
    return search(context, command, { PATTERN: pattern, START: startOf(path) });
  },
});

export const globTool = defineTool({
  name: "glob",
  description: "List the files whose path matches a glob, such as src/**/*.ts.",
  schema: z.object({ pattern: argumentSchema }),
  run({ pattern }, context) {
    const skip = SKIPPED.map((name) => `-name ${name}`).join(" -o ");
    const command = `find . \\( ${skip} \\) -prune -o ! -type d -print | cut -b 3- | grep -aP -e "$PATTERN" | sort`;
    return search(context, command, { PATTERN: picomatch.makeRe(pattern, { dot: true }).source });
  },
});
