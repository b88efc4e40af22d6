const MAX_LINES = 2_000;
const MAX_CHARACTERS = 50_000;

/** How many of these lines, from the first, fit in one result. At least one, which may itself need cutting. */
function linesThatFit(lines: string[], maxLines: number): number {
  let length = 0;
  const over = lines.findIndex((line, index) => {
    length += line.length + 1;
    return index >= maxLines || length > MAX_CHARACTERS;
  });
  return over === -1 ? lines.length : Math.max(over, 1);
}

export function keepStart(lines: string[], maxLines = MAX_LINES): { text: string; count: number } {
  const count = linesThatFit(lines, Math.min(maxLines, MAX_LINES));
  const text = lines.slice(0, count).join("\n");
  return { text: text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)} [line cut]` : text, count };
}

export function keepEnd(output: string): string {
  const lines = output.split("\n");
  return lines.slice(-linesThatFit(lines.toReversed(), MAX_LINES)).join("\n").slice(-MAX_CHARACTERS);
}

export function keepBothEnds(text: string, maxCharacters = MAX_CHARACTERS): string {
  if (text.length <= maxCharacters) return text;
  const half = Math.max(1, Math.floor(maxCharacters / 2));
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(-half)}`;
}

/** A command's output is read as UTF-8, so it must not pass for the bytes of a file that is in another encoding. */
export function noteOnReplacements(output: string): string[] {
  return output.includes("\uFFFD")
    ? ["[U+FFFD may stand here for bytes that are not UTF-8. The read tool shows a file's own bytes.]"]
    : [];
}
