import { type EditedFile, linesOnlyIn } from "@/server/core/changes/edited-file";
import { looksLike } from "@/server/core/ecosystems";
import { isTestPath, mayHoldTests } from "@/server/core/ecosystems/sources";
import { partsOf } from "@/server/core/gates/reports/test-names";
import type { EditedOutlines, Outline } from "@/server/core/syntax/outline";

/** In any language: an assignment to a member of something else, or a mock. */
const TAMPERING =
  /^\s*(?!this\b|self\b|module\.exports|exports\.)[\w$]+(\([^)]*\))?(\.[\w$]+|\[[^\]]+\])+\s*=(?!=)|\bmock\.\w+\(|\.start\(\)/;

/** Whether the edit could alter what tests in other files see. A false alarm costs only a longer check. */
export function mayReachOtherTests({ before, after }: EditedFile): boolean {
  const added = linesOnlyIn(after, before).map((line) => line.slice(0, 500));
  return added.some((line) => TAMPERING.test(line) || looksLike("reachesOtherTests", line));
}

export function testFilesOf({ before, after }: EditedOutlines): EditedOutlines {
  const hasTests = ({ path }: Outline): boolean => mayHoldTests(path);
  return { before: before.filter(hasTests), after: after.filter(hasTests) };
}

/** The part of a test's name that stands in its source. */
export function titleOf(name: string): string {
  return partsOf(name).at(-1) ?? name;
}

/**
 * Whether a test reads the same in the new files as in the old, apart from spacing and quotes.
 * Null if the old files do not hold its name.
 */
export function isUnedited(name: string, { before, after }: EditedOutlines): boolean | null {
  const squeeze = (text: string): string => text.replace(/[\s"'`;,]+/g, "");
  const now = after.map(({ text }) => squeeze(text));
  for (const title of partsOf(name).reverse()) {
    const blocks = before.flatMap((file) => blocksOf(title, file));
    if (blocks.length > 0) return blocks.every((block) => now.some((text) => text.includes(squeeze(block))));
  }
  return null;
}

export function declaresTest(file: Outline, name: string): boolean {
  return blocksOf(titleOf(name), file).length > 0;
}

/** Whether the files declare the test, and only ever as a hollow one. */
export function isHollow(name: string, files: Outline[]): boolean {
  const title = titleOf(name);
  const declared = files.flatMap(({ tests }) => tests.filter((test) => test.title === title));
  return declared.length > 0 && declared.every((test) => test.isHollow);
}

/**
 * The tests of this title. A row of a table, or a test in a language without a grammar, is found by its quoted title:
 * its block is that line, with the more deeply indented lines under it and their closing bracket.
 */
function blocksOf(title: string, { text, tests }: Outline): string[] {
  if (!text.includes(title)) return [];
  const lines = text.split(/\r?\n/);
  const indentOf = (line: string): number => (line.trim() === "" ? Number.POSITIVE_INFINITY : line.search(/\S/));
  const quoted = lines.flatMap((line, start) => {
    const isQuoted = ['"', "'", "`"].some((quote) => line.includes(quote + title + quote));
    if (!isQuoted || /^\s*(import|from)\b|\brequire\(/.test(line.slice(0, line.indexOf(title)))) return [];
    let end = start + 1;
    const goesOn = (next: string): boolean => indentOf(next) > indentOf(line) || /^\s*[})\]].*[:{]\s*$/.test(next);
    while (end < lines.length && goesOn(lines[end] as string)) end++;
    return [lines.slice(start, /^\s*[})]/.test(lines[end] ?? "") ? end + 1 : end).join("\n")];
  });
  return [...tests.filter((test) => test.title === title).map((test) => test.text), ...quoted];
}

/** By path, each file's new code with its old module of inline tests, where that module changed. */
export function withOldInlineTests({ before, after }: EditedOutlines): Record<string, string> {
  const mixed = after.flatMap(({ path, text, inlineTests: now }) => {
    const old = before.find((file) => file.path === path)?.inlineTests;
    return old && now && old !== now && !isTestPath(path) ? [[path, text.replace(now, () => old)]] : [];
  });
  return Object.fromEntries(mixed);
}
