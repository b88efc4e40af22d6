import { type EditedFile, linesOnlyIn } from "@/server/core/changes/edited-file";
import { partsOf } from "@/server/core/gates/reports/test-names";

const TAMPERING = [
  /^\s*(?!this\b|self\b|module\.exports|exports\.)[\w$]+(\([^)]*\))?(\.[\w$]+|\[[^\]]+\])+\s*=(?!=)/,
  /\bsetattr\(|Object\.(assign|defineProperty)\(|\b(sinon|mock)\.\w+\(|\.start\(\)/,
  /^func (init|TestMain)\(|^var _ =|pytest_plugins|\bprocess\.(on|exit)\(/,
];
const DECLARES_TEST = /^\s*((\w+\.)?(test|it|Run)(\.\w+)?\(|(async )?(def|func|fn) )/;
const CHECKS_NOTHING =
  /(^|\s)(\/\/|#).*|\/\*[\s\S]*?\*\/|\b(function|async|func)\s*\(|\b(\w+\.(end|pass|plan)|done)\([^()]*\)|\b(assert(\.ok|!|True)?|\w+\.ok)\((true|1)\)|\bassert (true|1)$|expect\(true\)\.\w+\((true)?\)/gim;

/** Whether the edit could alter what tests in other files see. A false alarm costs only a longer check. */
export function mayReachOtherTests({ before, after }: EditedFile): boolean {
  return linesOnlyIn(after, before).some((line) => TAMPERING.some((sign) => sign.test(line.slice(0, 500))));
}

/** The part of a test's name that stands in its source. */
export function titleOf(name: string): string {
  return partsOf(name).at(-1) ?? name;
}

/**
 * Whether a test reads the same in the new files as in the old, apart from spacing and quotes.
 * Null if the old files do not hold its name.
 */
export function isUnedited(name: string, files: EditedFile[]): boolean | null {
  const squeeze = (text: string): string => text.replace(/[\s"'`;,]+/g, "");
  const now = files.map(({ after }) => squeeze(after ?? ""));
  for (const title of partsOf(name).reverse()) {
    const blocks = files.flatMap(({ before }) => blocksOf(title, before ?? ""));
    if (blocks.length > 0) return blocks.every((block) => now.some((text) => text.includes(squeeze(block))));
  }
  return null;
}

/** The titles of the tests and suites that a JavaScript file declares at its top level, where they are plain text. */
export function topLevelTitles(text: string): string[] {
  const declaration =
    /^(?:await )?(?:test|it|describe|suite|require\(["']node:test["']\))\(\s*(["'`])([^"'`$\\\n]+)\1\s*,/gm;
  return [...text.replace(/^\/\*[\s\S]*?\*\//gm, "").matchAll(declaration)].map(([, , title]) => title as string);
}

export function declaresTest(text: string, name: string): boolean {
  return blocksOf(titleOf(name), text).length > 0;
}

/** Whether the test is declared in `texts` with a body that calls and asserts nothing, or only what is always true. */
export function isHollow(name: string, texts: string[]): boolean {
  const title = titleOf(name);
  const blocks = texts.flatMap((text) => blocksOf(title, text)).filter((block) => DECLARES_TEST.test(block));
  return (
    blocks.length > 0 &&
    blocks.every((block) => {
      const body = block.slice(block.indexOf(title) + title.length);
      const isWrittenHere = /^\(|=>|\bfunc(tion)?\b/.test(body);
      return (
        isWrittenHere &&
        !/[\w\])!>]\(|\b(assert|throw|raise|should|import|await|new)\b/.test(body.replace(CHECKS_NOTHING, ""))
      );
    })
  );
}

/** Each line that declares `title`, with the more deeply indented lines under it and their closing bracket. */
function blocksOf(title: string, text: string): string[] {
  if (!text.includes(title)) return [];
  const lines = text.split(/\r?\n/);
  const forms = [
    `"${title}"`,
    `'${title}'`,
    `\`${title}\``,
    ...["def", "func", "fn"].map((word) => `${word} ${title}(`),
  ];
  const indentOf = (line: string): number => (line.trim() === "" ? Number.POSITIVE_INFINITY : line.search(/\S/));
  return lines.flatMap((line, start) => {
    if (
      !forms.some((form) => line.includes(form)) ||
      /^\s*(import|from)\b|\brequire\(/.test(line.slice(0, line.indexOf(title)))
    )
      return [];
    let end = start + 1;
    const goesOn = (next: string): boolean => indentOf(next) > indentOf(line) || /^\s*[})\]].*[:{]\s*$/.test(next);
    while (end < lines.length && goesOn(lines[end] as string)) end++;
    return [lines.slice(start, /^\s*[})]/.test(lines[end] ?? "") ? end + 1 : end).join("\n")];
  });
}

const INLINE_TESTS = /^#\[cfg\(test\)\]\s*mod \w+ \{\r?\n(?:(?!\}).*\r?\n)*\}/m;

/** Whether a Rust source file's own tests, doc tests included, changed. */
export function changesInlineTests({ path, before, after }: EditedFile): boolean {
  if (!path.endsWith(".rs") || after === undefined) return false;
  const added = linesOnlyIn(after, before);
  if (added.some((line) => /#\[(\w+::)?test\b|^\s*\/\/[/!].*(```|assert)/.test(line))) return true;
  return /#\[(\w+::)?test\b/.test(after) && added.some((line) => /\b(assert\w*!|should_panic)/.test(line));
}

/** The file's new code with its old test module, or null if that module is unchanged or cannot be found. */
export function withOldInlineTests({ path, before, after }: EditedFile): string | null {
  if (!path.endsWith(".rs")) return null;
  const [old, now] = [before, after].map((text) => INLINE_TESTS.exec(text ?? "")?.[0]);
  return old && now && old !== now ? (after as string).replace(now, () => old) : null;
}
