/** One character of a secret in each way that it may be printed, or what a printer may add between two. */
export interface PrintedCharacter {
  spellings: readonly string[];
  /** Set where it is a printer's addition: up to this many may be there, or none. */
  padding?: number;
}

const MIN_LINE = 16;
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
const OTHER_SPELLINGS: Record<string, string[]> = {
  "\n": ["\\n"],
  "\r": ["\\r"],
  "\t": ["\\t"],
  " ": ["+"],
  // As YAML, SQL and shells quote it.
  "'": ["''", "'\\''", `'"'"'`],
  '"': ['""'],
  // As `neutralise` leaves them.
  ...Object.fromEntries([..."@#!"].map((sign) => [sign, [`${sign}\u2060`]])),
};

export function isPlain(character: string): boolean {
  return /^[A-Za-z0-9]$/.test(character);
}

function escapesOf(character: string): string[] {
  const code = character.codePointAt(0) as number;
  const bytes = [...new TextEncoder().encode(character)];
  const units = character.split("").map((unit) => unit.charCodeAt(0));
  return [false, true].flatMap((upper) => {
    const hex = (numbers: number[], prefix: string, width: number): string =>
      numbers
        .map((number) => number.toString(16).padStart(width, "0"))
        .map((digits) => prefix + (upper ? digits.toUpperCase() : digits))
        .join("");
    return [
      ...[hex(bytes, "%", 2), hex(bytes, "%25", 2)],
      ...[hex(units, "\\u", 4), hex([code], "\\U", 8), hex([code], "\\x", 2), hex(bytes, "\\x", 2)],
      bytes.map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
      ...[`${hex([code], "&#x", 1)};`, `&#${code};`, `&#0${code};`],
    ];
  });
}

function spellingsOf(character: string): string[] {
  const entity = ENTITIES[character];
  const once = [...escapesOf(character), ...(entity ? [`&${entity};`] : []), ...(OTHER_SPELLINGS[character] ?? [])];
  const twice = once.flatMap((spelling) => [
    spelling.replaceAll("\\", "\\\\").replace("&", "&amp;"),
    spelling.replaceAll("\\", "%5C"),
  ]);
  return [...new Set([character, ...once, ...twice])];
}

const BACKSLASHES: PrintedCharacter = { spellings: ["\\", "%5C", "%5c"], padding: 7 };
const SPACE: PrintedCharacter = { spellings: [..." \t\r\n"].flatMap(spellingsOf) };
/** Printers indent lines, quote each, and put a diff's or a comment's sign before them. */
const MARGIN: PrintedCharacter = {
  spellings: [...SPACE.spellings, ...`\\'"-#|>`, "&apos;", "&quot;", "E "],
  padding: 100,
};

const stepsByCharacter = new Map<string, PrintedCharacter[]>([[" ", [BACKSLASHES, SPACE, MARGIN]]]);

/** What JSON, string literals, shells, YAML, TAP, XML and URLs make of a text, a character at a time. */
export function stepsOf(text: string): PrintedCharacter[] {
  return [...text.replace(/[ \t\r\n]+/g, " ")].flatMap((character) => {
    const steps =
      stepsByCharacter.get(character) ??
      (isPlain(character) ? [{ spellings: [character] }] : [BACKSLASHES, { spellings: spellingsOf(character) }]);
    stepsByCharacter.set(character, steps);
    return steps;
  });
}

/** The characters that the text alone decides, at each of the three places where it can start, as after `user:`. */
function inBase64(text: string): string[] {
  const bytes = Buffer.from(text);
  const inside = [0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString("base64")
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
  return [...inside, ...inside.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"))];
}

/** The texts that give a secret away: itself, its base64, and each longer line, since `grep` prints one at a time. */
export function textsOf(secret: string): string[] {
  const whole = secret.trim();
  const lines = whole.split("\n").map((line) => line.trim());
  const telling = lines.filter((line) => line.length >= MIN_LINE && !/^-----[A-Z ]+-----$/.test(line));
  return [...new Set([whole, ...telling, ...inBase64(whole)])].filter(Boolean);
}
