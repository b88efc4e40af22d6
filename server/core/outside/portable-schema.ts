import { isFields, type PlainObject } from "@/server/core/edit/plain-values";
import { shorten } from "@/server/core/text/format";

const TYPES = ["string", "number", "integer", "boolean", "object", "array", "null"];
/** Local model servers compile these into grammars that are too large or fail to load, so they are told in words. */
const BOUNDS = ["format", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];
const MAX_DEPTH = 12;
/** References can multiply a small schema. Parts past about this many characters take any value. */
const MAX_WEIGHT = 100_000;
const PART_WEIGHT = 100;
const MAX_DESCRIPTION = 1_000;

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const fieldsIn = (value: unknown): PlainObject => (isFields(value) ? value : {});
const isSimple = (value: unknown): boolean => value === null || ["string", "number", "boolean"].includes(typeof value);

/** The characters that one part holds itself, without those of the parts inside it. */
function weightOf(part: PlainObject): number {
  const values = [...Object.values(part).flat(), ...Object.keys(fieldsIn(part.properties))];
  return values.reduce<number>((sum, value) => sum + 1 + (typeof value === "string" ? value.length : 0), 0);
}

function referredTo(root: unknown, reference: string): unknown {
  const [start, ...steps] = reference.split("/");
  if (start !== "#") return undefined;
  return steps
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<unknown>((at, step) => (at && Object.hasOwn(at, step) ? (at as PlainObject)[step] : undefined), root);
}

/** One schema with the properties of all. Where two disagree on a property, it takes either. */
function joinObjects(all: PlainObject[], required: unknown[]): PlainObject {
  const byName = new Map<string, Map<string, unknown>>();
  for (const [name, schema] of all.flatMap(({ properties }) => Object.entries(fieldsIn(properties))))
    byName.set(name, (byName.get(name) ?? new Map()).set(JSON.stringify(schema), schema));
  const properties = [...byName].map(([name, choices]) => {
    const anyOf = [...choices.values()];
    return [name, anyOf.length === 1 ? anyOf[0] : { anyOf }];
  });
  const known = [...new Set(required)].filter((name) => byName.has(name as string));
  return { properties: Object.fromEntries(properties), ...(known.length > 0 && { required: known }) };
}

/**
 * A tool's JSON Schema in the part of the language that every provider takes, since one schema that a provider refuses
 * fails the whole request. It is never stricter than the original: the tool's own server checks the arguments.
 */
export function portableSchema(root: unknown): PlainObject {
  let room = MAX_WEIGHT;

  function rebuild(given: unknown, ancestors: unknown[]): PlainObject {
    room -= PART_WEIGHT;
    if (room < 0 || !isFields(given) || ancestors.includes(given) || ancestors.length > MAX_DEPTH) return {};
    room -= weightOf(given);
    const inner = (part: unknown): PlainObject => rebuild(part, [...ancestors, given]);
    const referred = typeof given.$ref === "string" ? [referredTo(root, given.$ref)] : [];
    const bases = [...referred, ...listIn(given.allOf)].map(inner);
    const schema: PlainObject = Object.assign({}, ...bases);

    const types = TYPES.filter((type) => [given.type].flat().includes(type));
    if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;
    const bounds = BOUNDS.filter((name) => isSimple(given[name])).map((name) => `${name}: ${given[name]}`);
    const words = [
      typeof given.description === "string" && given.description,
      bounds.length > 0 && `(${bounds.join(", ")})`,
    ];
    if (words.some(Boolean)) schema.description = shorten(words.filter(Boolean).join(" "), MAX_DESCRIPTION);
    const values = "const" in given ? [given.const] : listIn(given.enum);
    if (values.length > 0 && values.every(isSimple)) schema.enum = [...new Set(values)];
    if (isSimple(given.default)) schema.default = given.default;
    const choices = listIn(given.anyOf ?? given.oneOf);
    if (choices.length > 0) schema.anyOf = choices.map(inner);

    // OpenAI refuses an array without `items`, and an object without `properties`.
    if (types.includes("array"))
      schema.items = "items" in given && !given.prefixItems ? inner(given.items) : (schema.items ?? {});
    if (types.includes("object") || isFields(given.properties) || schema.properties) {
      const own = Object.entries(fieldsIn(given.properties)).map(([name, part]) => [name, inner(part)]);
      const required = [...bases, given].flatMap((each) => listIn(each.required));
      Object.assign(schema, joinObjects([...bases, { properties: Object.fromEntries(own) }], required));
      const rest = given.patternProperties ? undefined : given.additionalProperties;
      if (isFields(rest) || rest === true) schema.additionalProperties = inner(rest);
    }
    return schema;
  }

  // Anthropic and OpenAI take only a plain object at the top.
  const top = rebuild(root, []);
  const choices = listIn(top.anyOf).map(fieldsIn);
  const inEach = listIn(choices[0]?.required).filter((name) =>
    choices.every((each) => listIn(each.required).includes(name)),
  );
  return { type: "object", ...joinObjects([top, ...choices], [...listIn(top.required), ...inEach]) };
}
