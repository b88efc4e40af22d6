export type PlainObject = Record<string, unknown>;

export function isFields(value: unknown): value is PlainObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Each name that any of them has, with its value in each. */
export function sideBySide(...all: PlainObject[]): [string, unknown[]][] {
  const names = new Set(all.flatMap((fields) => Object.keys(fields)));
  return [...names].map((name) => [
    name,
    all.map((fields) => (Object.hasOwn(fields, name) ? fields[name] : undefined)),
  ]);
}

/** Equality of JSON values, in which null is the same as being left out. */
export function isSame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (isFields(a) && isFields(b)) return sideBySide(a, b).every(([, [x, y]]) => isSame(x, y));
  return (a ?? null) === (b ?? null);
}

/** The fields that can tell the items of a list apart. */
const ITEM_NAMES = ["key", "name", "model", "agent"];

function nameOf(item: unknown): unknown {
  return isFields(item) ? ITEM_NAMES.map((field) => item[field]).find(Boolean) : item;
}

/** A list as a map from each item's name. Null for what is no list, or has an item without a name. */
export function itemsByName(list: unknown): Map<string, unknown> | null {
  if (!Array.isArray(list) || !list.every((item) => typeof nameOf(item) === "string")) return null;
  return new Map(list.map((item) => [nameOf(item) as string, item]));
}
