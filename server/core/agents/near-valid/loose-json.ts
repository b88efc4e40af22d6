const FENCED = /^```[a-z_]*\s([\s\S]*)```$/i;
/** A string that never ends is matched too, so that the scan stays linear. */
const STRING_OR_LAST_COMMA = /"[^"\\]*(?:\\[\s\S][^"\\]*)*(?:"|\\?$)|,(?=\s*[}\]])/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what JSON does not allow in a string
const ESCAPE_OR_CONTROL = /\\[\s\S]|[\x00-\x1f]/g;

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function escapeControls(literal: string): string {
  const found = new Set(literal.match(ESCAPE_OR_CONTROL));
  // Beside a raw line break, a backslash may be the text's own, as in `C:\temp` or a program's `\n`.
  if (found.has("\n") && [...found].some((each) => each.length > 1 && each !== '\\"')) return literal;
  return literal.replace(ESCAPE_OR_CONTROL, (each) => (each.length > 1 ? each : JSON.stringify(each).slice(1, -1)));
}

/** JSON that may be fenced, or have trailing commas or raw line breaks. Undefined if it is cut off or unclear. */
export function parseLooseJson(text: string): unknown {
  const strict = parse(text);
  if (strict !== undefined) return strict;
  const bare = FENCED.exec(text.trim())?.[1] ?? text;
  return parse(bare.replace(STRING_OR_LAST_COMMA, (found) => (found === "," ? "" : escapeControls(found))));
}
