import { parser } from "@lezer/javascript";

/** Where an import might be. The parser then says whether the place is code, or a comment or a longer string. */
const CANDIDATE = /(?<![.\w$])(?:(?:import|from)\s*|(?:import|require)\s*\(\s*)(["'`])([^"'`\n$]{1,500})\1/g;

const parsers = { typescript: parser.configure({ dialect: "ts" }), other: parser.configure({ dialect: "ts jsx" }) };

/** What a JavaScript or TypeScript file imports, exports from or requires, as written. */
export function parseScript(path: string, text: string): string[] {
  const candidates = [...text.matchAll(CANDIDATE)];
  const last = candidates.at(-1);
  if (!last) return [];
  // The parser bears a cut-off file, and imports are mostly at the top.
  const head = text.slice(0, last.index + last[0].length + 1);
  const tree = (/\.[cm]?ts$/.test(path) ? parsers.typescript : parsers.other).parse(head);
  return candidates.flatMap(({ index, 0: whole, 2: specifier = "" }) => {
    const quote = index + whole.length - specifier.length - 2;
    const node = tree.resolveInner(quote, 1);
    return node.from === quote && node.name.endsWith("String") ? [specifier] : [];
  });
}
