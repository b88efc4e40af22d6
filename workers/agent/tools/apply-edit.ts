import { escapePattern } from "@/server/core/text/escape-pattern";
import { keepLines } from "./keep-lines";

const MAX_LOOSE_CHARACTERS = 20_000;

function escapeLoosely(line: string): string {
  return escapePattern(line).replace(/['‘’]/g, "['‘’]").replace(/["“”]/g, '["“”]');
}

/** Ignores spaces at the ends of lines, line endings and the style of quotes. */
function loosePattern(oldText: string): RegExp {
  const lines = oldText.split("\n").map((line) => escapeLoosely(line.trimEnd()));
  // The look-behind keeps the search linear on a long run of spaces.
  const source = lines.join("(?<![ \\t])[ \\t]*\\r?\\n");
  const lastLine = oldText.slice(oldText.lastIndexOf("\n") + 1);
  // Spaces that end the text may be ignored only where the file's line ends too.
  const ending = lastLine === lastLine.trimEnd() ? "" : "[ \\t]*(?=\\r?\\n|$)";
  return new RegExp(source + ending, "g");
}

/** The first two places, which is enough to know whether there is just one. */
function findMatches(content: string, oldText: string): { start: number; end: number }[] {
  const first = content.indexOf(oldText);
  if (first !== -1) {
    const starts = [first, content.indexOf(oldText, first + 1)].filter((start) => start !== -1);
    return starts.map((start) => ({ start, end: start + oldText.length }));
  }
  if (!oldText.trim() || oldText.length > MAX_LOOSE_CHARACTERS) return [];
  const [one, two] = content.matchAll(loosePattern(oldText));
  return [one, two].flatMap((match) => (match ? { start: match.index, end: match.index + match[0].length } : []));
}

export interface Replacement {
  oldText: string;
  newText: string;
}

type Edited = { content: string } | { problem: string };

/** Changes only the matched text, and in that only the lines that differ between `oldText` and `newText`. */
export function applyEdit({ content, oldText, newText }: Replacement & { content: string }): Edited {
  const [match, another] = findMatches(content, oldText);
  if (!match) {
    return {
      problem: "oldText is not in the file. Read the file again and copy the text exactly, with its indentation.",
    };
  }
  if (another) {
    const line = (index: number): number => content.slice(0, index).split("\n").length;
    const lines = `lines ${line(match.start)} and ${line(another.start)}`;
    return { problem: `oldText occurs more than once (${lines}). Include more of the lines around it.` };
  }
  const nextBreak = content.indexOf("\n", match.start);
  const nearestBreak = nextBreak === -1 ? content.lastIndexOf("\n") : nextBreak;
  const isCrlf = content[nearestBreak - 1] === "\r";
  const start = isCrlf && nextBreak === match.start ? match.start - 1 : match.start;
  const bom = start === 0 && content.startsWith("\uFEFF") && !newText.startsWith("\uFEFF") ? "\uFEFF" : "";
  const real = content.slice(start, match.end);
  const replacement = keepLines({ real, shown: oldText, wanted: newText, ending: isCrlf ? "\r\n" : "\n" });
  const edited = content.slice(0, start) + bom + replacement + content.slice(match.end);
  return edited === content ? { problem: "newText is the same as oldText, so nothing changed." } : { content: edited };
}

/** Makes each replacement in what the ones before it left. If one cannot be made, none is. */
export function applyEdits(original: string, replacements: Replacement[]): Edited {
  let content = original;
  for (const [index, replacement] of replacements.entries()) {
    const edited = applyEdit({ content, ...replacement });
    if ("content" in edited) content = edited.content;
    else if (replacements.length === 1) return edited;
    else {
      const order = index > 0 ? " It was tried on the text as the ones before it left it." : "";
      const which = `Replacement ${index + 1} of ${replacements.length} failed, so none was made.`;
      return { problem: `${which}${order} ${edited.problem}` };
    }
  }
  return { content };
}
