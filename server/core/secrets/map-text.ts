import { isFields } from "../edit/plain-values";

/** Images, bundles and providers' signatures are opaque, and break if a byte changes. */
const OPAQUE = new Set(["base64", "bundle", "providerOptions"]);
/** Beside its signatures, OpenRouter keeps the model's reasoning as plain text in these. */
const PROSE = new Set(["text", "summary"]);
/** Fields whose insides are shaped by a model or a user, and mean nothing to the factory. */
export const FREE_FORM = new Set(["input", "output", "outputSchema", "env", "providerOptions"]);

/** Fields that hold one of the factory's own words, hashes or names, with the shape that those have. */
const OWN_VALUES: [fields: RegExp, shape: RegExp][] = [
  [/^(kind|type|status|outcome|role|cause|verdict|purpose|source|rule|limit|autonomy|tool|toolName)$/, /^[a-z._-]+$/],
  [/^(commit|tree|base|onto|start|head|upstream|checkpoint|blob|log)$/, /^[0-9a-f]{40,64}$/],
  [/^(id|slug)$|Id$/, /^[\w-]+$/],
  [/^(branch|model|provider|worker)$/, /^[\w:./-]+$/],
];
const FIELD_NAME = /^[a-z][A-Za-z]*$/;

/**
 * `isOwn` says that the text is the factory's own. A secret that happens to be part of such a text is not given away
 * by it, and pages and queries could not do without it.
 */
export type ChangeText = (text: string, isOwn: () => boolean) => string;

/** A copy with every string and key changed, but for the objects that `isFixed` names. */
export function mapText<T>(value: T, change: ChangeText, isFixed?: (object: object) => boolean): T {
  const visitOpaque = (each: unknown, field: string): unknown => {
    if (typeof each === "string") return PROSE.has(field) ? change(each, () => false) : each;
    if (Array.isArray(each)) return each.map((item) => visitOpaque(item, ""));
    if (!isFields(each) || ArrayBuffer.isView(each) || isFixed?.(each)) return each;
    return Object.fromEntries(Object.entries(each).map(([key, inner]) => [key, visitOpaque(inner, key)]));
  };
  const visit = (each: unknown, field: string, free: boolean): unknown => {
    if (typeof each === "string")
      return change(each, () => !free && OWN_VALUES.some(([fields, shape]) => fields.test(field) && shape.test(each)));
    if (Array.isArray(each)) return each.map((item) => visit(item, "", free));
    if (each === null || typeof each !== "object" || each instanceof Date || ArrayBuffer.isView(each)) return each;
    if (isFixed?.(each)) return each;
    const entries = Object.entries(each).filter(([, inner]) => inner !== undefined);
    return Object.fromEntries(
      entries.map(([key, inner]) => [
        change(key, () => !free && FIELD_NAME.test(key)),
        !free && OPAQUE.has(key) && !Array.isArray(inner)
          ? visitOpaque(inner, key)
          : visit(inner, key, free || FREE_FORM.has(key)),
      ]),
    );
  };
  return visit(value, "", false) as T;
}
