import type { JSONSchema7 } from "@ai-sdk/provider";
import { z } from "zod";

const schemas = new WeakMap<z.ZodType, JSONSchema7>();

/** Upper bounds are checked here, and not sent: local servers compile them to grammars too large to load. */
export function wireSchema(schema: z.ZodType): JSONSchema7 {
  const known = schemas.get(schema);
  if (known) return known;
  const { $schema: _, ...wire } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      for (const key of ["maxLength", "maxItems", "maximum", "pattern", "propertyNames"]) delete jsonSchema[key];
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  schemas.set(schema, wire as JSONSchema7);
  return wire as JSONSchema7;
}
