import { surplus } from "@/server/core/gates/reports/test-names";

const TIME = "<time>";
const DAY_MS = 86_400_000;
const MOMENTS = [
  /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?/,
  /\b[A-Z][a-z]{2},? (\d\d [A-Z][a-z]{2}|[A-Z][a-z]{2} \d\d) \d{4} \d\d:\d\d:\d\d GMT([+-]\d{4}( \([\w ]+\))?)?/,
  /(?<![\d.])\d{10}(\d{3}){0,3}(\.\d+)?(?!\d)/,
];
const OTHER_CHANGING = [
  /<time>/,
  /\b\d{4}-\d\d-\d\d\b|\b\d\d?\/\d\d?\/\d{4}\b|\b\d\d?:\d\d:\d\d(\.\d+)?(\s[AP]M)?/,
  /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{9,}\b|\b0\.\d{10,}\b/,
  /\b\d+(\.\d+)? ?ms\b/,
];
const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "g");
const MOMENT = anyOf(MOMENTS);
const CHANGING = anyOf([...MOMENTS, ...OTHER_CHANGING]);

/** A test's name without the time at which it ran. A time more than a day away was written into the test, and stays. */
export function withoutPresentTime(name: string, now: number): string {
  return name.replace(MOMENT, (text) => {
    const at = /^\d{10}/.test(text) ? Number(text.slice(0, 10)) * 1_000 : Date.parse(text.replace(/,(?=\d)/, "."));
    return Math.abs(at - now) < DAY_MS ? TIME : text;
  });
}

/** The names in `before` that `after` lacks. A new name stands in for one that differs only in a date or a random id. */
export function missingFrom(before: string[], after: string[]): string[] {
  const missing = surplus(before, after);
  if (missing.length === 0) return missing;
  const shapeOf = (name: string): string => name.replace(CHANGING, TIME);
  const short = new Set(surplus(before.map(shapeOf), after.map(shapeOf)));
  return missing.filter((name) => short.has(shapeOf(name)));
}
