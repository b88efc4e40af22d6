import { z } from "zod";

/** What a caller sends beside a change, so that it cannot undo what someone else has saved meanwhile. */
export interface Edit<Shown> {
  /** The values that the caller saw when editing began, or null if it saw that there was no such thing. */
  shown?: Shown | null;
  /** From a refusal. It lets this change replace exactly the values that the refusal described. */
  overwrite?: string;
}

/** The fields of `Edit`, for a mutation's input. */
export function editFields<Shown extends z.ZodType>(
  shown: Shown,
): { shown: z.ZodOptional<z.ZodNullable<Shown>>; overwrite: z.ZodOptional<z.ZodString> } {
  return { shown: shown.nullish(), overwrite: z.string().max(64).optional() };
}

/** Any of an object's fields. Unlike `partial()`, it gives no default to a field that is left out. */
export function someFieldsOf<Shape extends z.ZodRawShape>(
  schema: z.ZodObject<Shape>,
): z.ZodObject<{ -readonly [Name in keyof Shape]: z.ZodOptional<Shape[Name]> }> {
  const fields = Object.entries(schema.shape).map(([name, field]) => [
    name,
    z.optional(field instanceof z.ZodDefault || field instanceof z.ZodPrefault ? field.unwrap() : field),
  ]);
  return z.object(Object.fromEntries(fields)) as never;
}
