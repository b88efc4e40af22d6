import { expect, test } from "vitest";
import { outputSchemaProblem } from "./output-schema";

test.each([{ type: "object" }, { $id: "same", $schema: "http://json-schema.org/draft-07/schema#" }, { $id: "same" }])(
  "%j can be used",
  (schema) => expect(outputSchemaProblem(schema)).toBeNull(),
);

test.each([
  { type: "text" },
  { $ref: "other.json" },
  { pattern: "(" },
  { $async: true },
  { title: "x".repeat(30_000) },
])("an unusable schema is named (%#)", (schema) => expect(outputSchemaProblem(schema)).toContain("outputSchema is"));
