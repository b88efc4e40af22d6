import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { messageOf } from "@/server/core/errors";

const MAX_SCHEMA_CHARACTERS = 20_000;

function compile({ $schema, ...schema }: Record<string, unknown>): ValidateFunction {
  if (schema.$async) throw new Error("$async is not supported");
  const Dialect = /draft-0\d/.test(String($schema)) ? Ajv : Ajv2020;
  // An instance keeps every schema by its $id, so each gets its own.
  return new Dialect({ allErrors: true, strict: false, validateFormats: false }).compile(schema);
}

/** Why a contract's `outputSchema` cannot be used. */
export function outputSchemaProblem(schema: Record<string, unknown>): string | null {
  try {
    if (JSON.stringify(schema).length > MAX_SCHEMA_CHARACTERS) {
      return `outputSchema is over ${MAX_SCHEMA_CHARACTERS} characters; shorten it`;
    }
    compile(schema);
    return null;
  } catch (error) {
    return `outputSchema is not a valid JSON Schema: ${messageOf(error)}`;
  }
}

/** A function that lists the ways in which an output does not fit the schema. */
export function outputChecker(schema: Record<string, unknown>): (output: unknown) => string[] {
  const validate = compile(schema);
  return (output) => {
    if (output === undefined) return ["output is required by the contract's output schema"];
    validate(output);
    return (validate.errors ?? []).map(({ instancePath, message }) => `output${instancePath} ${message}`);
  };
}
