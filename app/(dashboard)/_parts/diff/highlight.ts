import { parsePatch } from "diff";
import { normalizeTokens, Prism } from "prism-react-renderer";
import type { StyledText } from "../gates/log-lines";

interface DiffLine {
  sign: string;
  /** Its number before and after the change. */
  before: number | null;
  after: number | null;
  spans: StyledText[];
}

/** A longer hunk or line stays plain, because colouring it would freeze the tab. */
const MAX_COLOURED = { hunk: 60_000, line: 1_000 };
const ALIASES: Record<string, string> = {
  mjs: "js",
  cjs: "js",
  mts: "ts",
  cts: "ts",
  rs: "rust",
  h: "c",
  cc: "cpp",
  hpp: "cpp",
  java: "clike",
  cs: "clike",
};
const COLOURS = new Map(
  Object.entries({
    "text-muted italic": ["comment", "prolog"],
    "text-violet": ["keyword", "tag", "important", "title"],
    "text-success": ["string", "char", "regex", "attr-value", "code-snippet"],
    "text-warning": ["number", "boolean", "constant", "builtin", "class-name"],
    "text-accent": ["function", "property", "attr-name", "key", "selector"],
  }).flatMap(([className, types]) => types.map((type) => [type, className] as const)),
);

function colour(lines: string[], path: string): StyledText[][] {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const grammar = Prism.languages[ALIASES[extension] ?? extension];
  const code = lines.join("\n");
  // A lone carriage return would start a line of its own, and put every later line under the wrong number.
  const plain =
    code.length > MAX_COLOURED.hunk || lines.some((line) => line.length > MAX_COLOURED.line || line.includes("\r"));
  if (typeof grammar !== "object" || plain) return lines.map((text) => [{ text, className: "" }]);
  return normalizeTokens(Prism.tokenize(code, grammar)).map((tokens) =>
    tokens
      .filter(({ empty }) => !empty)
      .map(({ content, types }) => ({
        text: content,
        className: types.map((type) => COLOURS.get(type)).findLast(Boolean) ?? "",
      })),
  );
}

/** A file's hunks as numbered, coloured lines. Each side is coloured as the text that it is. */
export function diffLines({ patch, path }: { patch: string; path: string }): DiffLine[] {
  return (parsePatch(patch)[0]?.hunks ?? []).flatMap(({ oldStart, newStart, oldLines, newLines, lines }) => {
    const side = (without: string): StyledText[][] =>
      colour(
        lines.filter(([sign]) => sign !== without && sign !== "\\").map((line) => line.slice(1).replace(/\r$/, "")),
        path,
      );
    const [before, after] = [side("+"), side("-")];
    let [old, now] = [0, 0];
    const note = (text: string): DiffLine => ({
      sign: "@",
      before: null,
      after: null,
      spans: [{ text, className: "text-muted" }],
    });
    const body = lines.map((line): DiffLine => {
      const sign = line.charAt(0);
      if (sign === "\\") return note(line.slice(2));
      const spans = (sign === "-" ? before[old] : after[now]) ?? [];
      return {
        sign,
        spans,
        before: sign === "+" ? null : oldStart + old++,
        after: sign === "-" ? null : newStart + now++,
      };
    });
    return oldStart > 1 ? [note(`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`), ...body] : body;
  });
}
