import { isFields, type PlainObject } from "@/server/core/edit/plain-values";
import { parseLooseJson } from "./loose-json";

/** The part of JSON Schema that says what shape a value has. */
export interface Shape {
  type?: string | string[];
  enum?: unknown[];
  anyOf?: Shape[];
  oneOf?: Shape[];
  items?: Shape;
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: unknown;
}

/** Other agents' names for our fields, where the meaning and the unit are the same. */
const OTHER_NAMES: Record<string, string[]> = {
  path: ["filepath", "filename", "file", "absolutepath", "targetfile"],
  file: ["filepath", "filename", "path"],
  content: ["contents", "filetext", "filecontent"],
  oldtext: ["oldstring", "oldstr"],
  newtext: ["newstring", "newstr"],
  command: ["cmd"],
  pattern: ["regex"],
};
/** A path that may be left out says where to search. One that is required is a file's. */
const FOLDER_NAMES = ["dirpath", "directory"];
const WRAPPERS = ["arguments", "args", "parameters", "params", "input", "properties"];
/** Text that may be a list in itself: broken JSON, lines, or names with commas between them. */
const MAY_BE_SEVERAL = /^\s*(\[|$)|\n|^\s*[^\s,]+(\s*,\s*[^\s,]+)+\s*$/;

/** The same for `oldText`, `old_text` and `Old-Text`. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, "");
}

export function theOnly<Item>(items: Item[]): Item | undefined {
  return items.length === 1 ? items[0] : undefined;
}

function choicesOf(shape: Shape): Shape[] {
  const choices = shape.anyOf ?? shape.oneOf;
  if (Array.isArray(choices)) return choices.flatMap((choice) => choicesOf(choice ?? {}));
  return Array.isArray(shape.type) ? shape.type.map((type) => ({ ...shape, type })) : [shape];
}

function hasType(value: unknown, { type }: Shape): boolean {
  if (type === undefined) return true;
  if (value === null) return type === "null";
  if (Array.isArray(value)) return type === "array";
  return type === typeof value || (type === "integer" && Number.isInteger(value));
}

export function hasShape(value: unknown, shape: Shape): boolean {
  return choicesOf(shape).some((choice) => hasType(value, choice));
}

function decoded(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const parsed = parseLooseJson(/^(true|false)$/i.test(value) ? value.toLowerCase() : value);
  // Such a number has lost digits.
  const isInexact = typeof parsed === "number" && Math.abs(parsed) > Number.MAX_SAFE_INTEGER;
  return parsed === undefined || isInexact ? value : parsed;
}

/** The value with the shape's type, if it can only mean one such value. Nothing is ever made into text. */
function converted(value: unknown, shape: Shape): unknown {
  if (shape.type === "string") return value;
  const inner = decoded(decoded(value));
  if (hasType(inner, shape)) return inner;
  if (shape.type === "object" && Array.isArray(inner))
    return inner.length === 1 && isFields(inner[0]) ? inner[0] : value;
  if (shape.type !== "array" || !shape.items || inner === null) return value;
  if (typeof value === "string" && hasShape(value, shape.items)) return MAY_BE_SEVERAL.test(value) ? value : [value];
  return hasShape(inner, shape.items) ? [inner] : value;
}

function renamed(fields: PlainObject, { properties = {}, required, additionalProperties }: Shape): PlainObject {
  // Where any name is allowed, each means itself.
  if (additionalProperties) return fields;
  const strays = Object.keys(fields).filter((name) => !Object.hasOwn(properties, name));
  if (strays.length === 0) return fields;
  const names = new Map<string, string>();
  for (const name of Object.keys(properties).filter((each) => !Object.hasOwn(fields, each))) {
    const mayBeFolder = name === "path" && !required?.includes?.(name);
    const spellings = [plainName(name), OTHER_NAMES[plainName(name)], mayBeFolder ? FOLDER_NAMES : []].flat();
    const stray = theOnly(strays.filter((each) => spellings.includes(plainName(each))));
    if (stray) names.set(stray, names.has(stray) ? stray : name);
  }
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [names.get(name) ?? name, value]));
}

function fitFields(fields: PlainObject, shape: Shape): PlainObject {
  const { properties = {}, required } = shape;
  const entries = Object.entries(renamed(fields, shape)).flatMap(([name, value]) => {
    const field = Object.hasOwn(properties, name) && properties[name];
    if (!field) return [[name, value]];
    const fitted = fitSchema(value, field);
    const isLeftOut = (fitted === null || fitted === "null") && !hasShape(fitted, field) && !required?.includes?.(name);
    return isLeftOut ? [] : [[name, fitted]];
  });
  return Object.fromEntries(entries);
}

function fitSchema(given: unknown, schema: Shape): unknown {
  const choices = choicesOf(schema);
  const matching = choices.filter((choice) => hasType(given, choice));
  const shape = theOnly(matching.length > 0 ? matching : choices.filter(({ type }) => type !== "null"));
  if (!shape) return given;
  const value = matching.length > 0 ? given : converted(given, shape);
  if (!hasType(value, shape)) return given;
  const { items, enum: words } = shape;
  if (Array.isArray(value)) return items ? value.map((item) => fitSchema(item, items)) : value;
  if (isFields(value)) return fitFields(value, shape);
  if (typeof value !== "string" || !Array.isArray(words) || words.includes(value)) return value;
  return theOnly(words.filter((word) => typeof word === "string" && plainName(word) === plainName(value))) ?? value;
}

/** A tool's arguments, read as its schema wants them wherever their meaning is sure. The rest stays as it is. */
export function fitArguments(input: unknown, { name, schema }: { name: string; schema: Shape }): unknown {
  const fitted = fitSchema(input, schema);
  if (!isFields(fitted) || !schema.properties || schema.additionalProperties) return fitted;
  const [key = "", inner] = theOnly(Object.entries(fitted).filter(([, value]) => value !== name)) ?? [];
  const isWrapper = [...WRAPPERS, name].includes(key) && !Object.hasOwn(schema.properties, key);
  const unwrapped = isWrapper && fitSchema(inner, schema);
  return isFields(unwrapped) ? unwrapped : fitted;
}
