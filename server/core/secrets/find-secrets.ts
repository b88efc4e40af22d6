import { escapePattern } from "@/server/core/text/escape-pattern";
import { isPlain, type PrintedCharacter, stepsOf, textsOf } from "./printed-forms";

export interface Span {
  start: number;
  end: number;
}

/** How many characters from one end of a secret are hidden, where an ellipsis or only a line's edge shows the cut. */
const MIN_BY_ELLIPSIS = 8;
const MIN_BY_EDGE = 12;
const ELLIPSIS_AFTER = /^(?:[\\%&][\w#]{0,5})?['"]?(?:…|\.\.| \[line cut)/;
const ELLIPSIS_BEFORE = /(?:…|\.\.)['"]?$/;
/** Many addresses begin with the same scheme and host, so those alone give nothing away. */
const URL_START = /^[a-z+]+:\/\/(?:[^/@]*\/)?/;

/** Steps `from` up to `to`, which are searched for as they are. The rest is read outwards from there. */
interface Anchor {
  texts: readonly string[];
  from: number;
  to: number;
}

interface SecretPattern {
  secret: string;
  steps: PrintedCharacter[];
  /** One near each end, so that a piece with only that end is found. */
  anchors: Anchor[];
  /** How many of the first characters do not count towards a piece. */
  common: number;
  hasLines: boolean;
}

/** The longest run of letters and digits among these steps, which no printer changes, or else one character. */
function anchorIn(steps: PrintedCharacter[], indices: number[]): Anchor {
  const first = indices.find((index) => !steps[index]?.spellings.includes(" ")) ?? (indices[0] as number);
  let best: Anchor = { texts: (steps[first] as PrintedCharacter).spellings, from: first, to: first + 1 };
  let longest = 0;
  let run = "";
  for (const index of indices) {
    const character = steps[index]?.spellings[0] as string;
    run = isPlain(character) ? run + character : "";
    if (run.length <= longest) continue;
    longest = run.length;
    best = { texts: [run], from: index + 1 - run.length, to: index + 1 };
  }
  return best;
}

function characterIndices(steps: PrintedCharacter[]): number[] {
  return steps.flatMap(({ padding }, index) => (padding ? [] : index));
}

function patternOf(secret: string, text: string): SecretPattern {
  const steps = stepsOf(text);
  const indices = characterIndices(steps);
  const common = URL_START.exec(text)?.[0].length ?? 0;
  const ends = [indices.slice(common, common + MIN_BY_ELLIPSIS), indices.slice(-MIN_BY_ELLIPSIS)];
  const anchors = ends.filter((end) => end.length > 0).map((end) => anchorIn(steps, end));
  return { secret, steps, anchors, common, hasLines: text.includes("\n") };
}

const compiled = new WeakMap<readonly string[], { patterns: SecretPattern[]; anyAnchor: RegExp }>();

/** Patterns are cached by the identity of the list of secrets, so callers pass the same array each time. */
function compile(secrets: readonly string[]): { patterns: SecretPattern[]; anyAnchor: RegExp } {
  let known = compiled.get(secrets);
  if (!known) {
    const patterns = secrets.flatMap((secret) => textsOf(secret).map((text) => patternOf(secret, text)));
    const texts = patterns.flatMap(({ anchors }) => anchors.flatMap((anchor) => anchor.texts));
    known = { patterns, anyAnchor: new RegExp(texts.map(escapePattern).join("|")) };
    compiled.set(secrets, known);
  }
  return known;
}

/** Reads from `at`, forwards or backwards, for as long as the text follows the steps from number `first` on. */
function follow(
  text: string,
  steps: PrintedCharacter[],
  { at, first, way }: { at: number; first: number; way: 1 | -1 },
): { at: number; characters: number; isWhole: boolean } {
  const advance = (places: number[], { spellings }: PrintedCharacter): number[] => {
    const next: number[] = [];
    for (const place of places)
      for (const spelling of spellings) {
        const to = place + way * spelling.length;
        if (to >= 0 && text.startsWith(spelling, Math.min(place, to)) && !next.includes(to)) next.push(to);
      }
    return next;
  };
  let places = [at];
  let reached = at;
  let characters = 0;
  for (let index = first; index >= 0 && index < steps.length; index += way) {
    const step = steps[index] as PrintedCharacter;
    if (step.padding) {
      const all = new Set(places);
      for (let more = places, left = step.padding; more.length > 0 && left > 0; left--) {
        more = advance(more, step).filter((place) => !all.has(place));
        for (const place of more) all.add(place);
      }
      places = [...all];
    } else {
      places = advance(places, step);
      if (places.length === 0) return { at: reached, characters, isWhole: false };
      characters += 1;
    }
    if (!step.padding || index === 0) reached = way === 1 ? Math.max(...places) : Math.min(...places);
  }
  return { at: reached, characters, isWhole: true };
}

function isCut(beside: string, ellipsis: RegExp, edge: RegExp, characters: number): boolean {
  return (characters >= MIN_BY_ELLIPSIS && ellipsis.test(beside)) || (characters >= MIN_BY_EDGE && edge.test(beside));
}

function spanAround(text: string, pattern: SecretPattern, anchor: Anchor, hit: Span, pieces: boolean): Span | null {
  const before = follow(text, pattern.steps, { at: hit.start, first: anchor.from - 1, way: -1 });
  const after = follow(text, pattern.steps, { at: hit.end, first: anchor.to, way: 1 });
  const span = { start: before.at, end: after.at };
  if (before.isWhole && after.isWhole) return span;
  // Each line of a longer secret has a pattern of its own.
  if (!pieces || pattern.hasLines) return null;
  const length = before.characters + anchor.to - anchor.from + after.characters;
  const isPiece = before.isWhole
    ? isCut(text.slice(span.end, span.end + 20), ELLIPSIS_AFTER, /^(?:[\r\n]|$)/, length - pattern.common)
    : after.isWhole && isCut(text.slice(Math.max(0, span.start - 3), span.start), ELLIPSIS_BEFORE, /(?:^|\n)$/, length);
  return isPiece ? span : null;
}

/** Deep inside a flood of one character every place reads the same, so after one miss the search goes on near its end. */
function nextStart(text: string, start: number, reach: number): number {
  const character = text[start];
  for (let back = 1; back <= reach; back++) if (text[start - back] !== character) return start + 1;
  let end = start;
  while (text[end] === character) end++;
  return Math.max(start + 1, end - reach);
}

/** In order, with those that overlap made one. */
export function joinSpans(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const { start, end } of spans.toSorted((left, right) => left.start - right.start)) {
    const last = joined.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

export function replaceSpans(
  text: string,
  spans: readonly Span[],
  replace: (found: string, span: Span) => string,
): string {
  let result = "";
  let done = 0;
  for (const span of spans) {
    result += text.slice(done, span.start) + replace(text.slice(span.start, span.end), span);
    done = span.end;
  }
  return result + text.slice(done);
}

/**
 * Where the text holds one of the secrets, in any printed form. `pieces` adds the ends of one that was cut short,
 * unless it is among `wholeOnly`.
 */
export function findSecrets(
  text: string,
  secrets: readonly string[],
  { pieces = true, wholeOnly = [] }: { pieces?: boolean; wholeOnly?: readonly string[] } = {},
): Span[] {
  if (secrets.length === 0) return [];
  const { patterns, anyAnchor } = compile(secrets);
  if (!anyAnchor.test(text)) return [];
  const spans: Span[] = [];
  for (const pattern of patterns)
    for (const anchor of pattern.anchors)
      for (const key of anchor.texts)
        for (let start = text.indexOf(key); start !== -1; ) {
          const hit = { start, end: start + key.length };
          const span = spanAround(text, pattern, anchor, hit, pieces && !wholeOnly.includes(pattern.secret));
          if (span) spans.push(span);
          start = text.indexOf(key, span?.end ?? nextStart(text, start, pattern.steps.length));
        }
  return joinSpans(spans);
}

/** Whether text that ends at a space or at punctuation may go on to be one of the secrets. */
export function endsInsideSecret(text: string, secrets: readonly string[]): boolean {
  return compile(secrets).patterns.some(({ steps }) =>
    steps.some(
      ({ spellings: [character = ""] }, first) =>
        first < steps.length - 1 &&
        /[^!-~]/.test(character) &&
        follow(text, steps, { at: text.length, first, way: -1 }).isWhole,
    ),
  );
}

/** Any text that holds a form of the secret holds one of these to the letter, so a database can narrow a search. */
export function searchKeysOf(secret: string): string[] {
  const keys = textsOf(secret)
    .map(stepsOf)
    .flatMap((steps) => anchorIn(steps, characterIndices(steps)).texts);
  return [...new Set(keys)];
}
