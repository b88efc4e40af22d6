import { posix } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { INSTALL_FOLDERS } from "@/server/core/ecosystems";
import { guestScript } from "@/workers/sandbox/process/guest-script";
import { keepStart, noteOnReplacements } from "./cut-output";
import {
  argumentSchema,
  defineTool,
  failure,
  normalizePath,
  pathSchema,
  type ToolContext,
  type ToolResult,
} from "./tool";

const MAX_MATCHES = 300;
const MAX_LINE = 400;
const LEAVES_OUT = "It leaves out .git and installed packages, unless you name them";

/** The kinds of place that search.pl passes over. */
const NOT_SEARCHED: Record<string, string> = {
  install: "installed packages or caches (name one to look in it)",
  link: "links to folders (name one to look in it)",
  binary: "binary or UTF-16 files",
  lfs: "files in Git LFS, of which only pointers are here",
  submodule: "submodules, whose files are not here",
  unreadable: "what could not be read",
};

interface Search {
  tool: "grep" | "glob";
  start: string;
  /** What the model wrote. A .git or an install folder that it names is searched. */
  given: string;
  env: Record<string, string>;
  /** A likely cause, for when nothing matches. */
  hint?: string | false;
}

function shorten(line: string): string {
  const characters = [...line];
  return characters.length > MAX_LINE ? `${characters.slice(0, MAX_LINE).join("")} [line cut]` : line;
}

function notSearched(line: string): string {
  const [, kind = "", count, ...paths] = line.split("\0");
  const more = Number(count) - paths.length;
  return `[Not searched: ${NOT_SEARCHED[kind]}: ${paths.join(", ")}${more > 0 ? ` and ${more} more` : ""}.]`;
}

/** Patterns travel as variables, and are matched in the sandbox, where a slow one meets a time limit. */
async function search(context: ToolContext, { tool, start, given, env, hint }: Search): Promise<ToolResult> {
  const named = given.split(/[/{},]/);
  const { output, stoppedBy, exitCode } = await (await context.workspace()).exec({
    command: 'perl -e "$SEARCH"',
    env: {
      ...env,
      SEARCH: guestScript("search.pl"),
      TOOL: tool,
      START: start,
      INSTALL_FOLDERS: INSTALL_FOLDERS.filter((name) => !named.includes(name)).join(" "),
      WITH_GIT: named.includes(".git") ? "1" : "",
      MOST_LINES: String(MAX_MATCHES + 1),
      MOST_BYTES: String(4 * (MAX_LINE + 1)),
    },
    timeoutMs: 60_000,
    signal: context.signal,
  });
  context.signal.throwIfAborted();
  if (stoppedBy || exitCode !== 0) return failure(stoppedBy ?? `The search failed. ${shorten(output)}`);
  if (output.startsWith("\0missing")) return failure(`${start} does not exist.`);
  const all = output.split("\n").filter(Boolean);
  const notes = all.filter((line) => line.startsWith("\0")).map(notSearched);
  const lines = all.filter((line) => !line.startsWith("\0")).map(shorten);
  if (lines.length === 0) return { output: ["No matches.", hint, ...notes].filter(Boolean).join("\n") };
  if (lines.every((line) => line.startsWith("grep: "))) return failure([...new Set(lines)].join("\n"));
  const { text, count } = keepStart(lines, MAX_MATCHES);
  const more = count < lines.length ? ["[More matches are not shown. Narrow the search.]"] : notes;
  return { output: [text, ...noteOnReplacements(text), ...more].join("\n") };
}

/** Lets `$` match before the CR of a CRLF, and a leading `^` after a byte-order mark. A model sees neither. */
function linePattern(pattern: string): string {
  return `(*ANYCRLF)(?m)${pattern.replace(/^(\(\?i\))?\^/, "$&(?:\uFEFF)?")}`;
}

export const grepTool = defineTool({
  name: "grep",
  description: `Search the lines of text files with a Perl-style regular expression. Gives path:line:text. ${LEAVES_OUT} in path.`,
  schema: z.object({
    pattern: argumentSchema.describe("Start it with (?i) to ignore case"),
    path: pathSchema.nullish().describe("Search only this file or folder, in the workspace or outside it"),
  }),
  run: ({ pattern, path }, context) =>
    search(context, {
      tool: "grep",
      start: path ?? ".",
      given: path ?? "",
      env: { PATTERN: linePattern(pattern) },
      hint: pattern.includes("\\n") && "[Each line is searched by itself, so \\n never matches.]",
    }),
});

/** Brackets and parentheses are common in real paths, such as `app/(shop)/[id]`, so they may stand for themselves. */
function globPattern(glob: string): string {
  const readings = [glob, glob.replace(/[()[\]]/g, "\\$&")];
  return readings.map((each) => picomatch.makeRe(each, { dot: true }).source).join("|");
}

export const globTool = defineTool({
  name: "glob",
  description: `List the files whose path matches a glob, such as src/**/*.ts or /tmp/*.log. ${LEAVES_OUT}.`,
  schema: z.object({
    pattern: argumentSchema,
    path: pathSchema.nullish().describe("The folder that the pattern starts from, if not the workspace"),
  }),
  run({ pattern, path }, context) {
    const given = normalizePath(pattern.startsWith("/") ? pattern : posix.join(path ?? ".", pattern));
    const parts = given.replace(/(?<=.)\/$/, "").split("/");
    const firstGlob = parts.findIndex((part) => /[*?{[|\\]|^!|[+@!]\(/.test(part));
    const isPlain = firstGlob === -1;
    const start = (isPlain ? parts : parts.slice(0, firstGlob)).join("/") || (given.startsWith("/") ? "/" : ".");
    const glob = isPlain ? "**" : parts.slice(firstGlob).join("/");
    const depth = /\*\*|^!/.test(glob) ? 0 : glob.split("/").length;
    return search(context, {
      tool: "glob",
      start,
      given,
      env: {
        PATTERN: globPattern(glob),
        DEPTH: String(depth),
        FOLDERS: /\*\*(\/\*)?$/.test(glob) ? "" : "1",
        IS_PLAIN: isPlain ? "1" : "",
      },
      hint: depth > 0 && "[A * stays within one folder. Use **/ to look in those below it.]",
    });
  },
});
