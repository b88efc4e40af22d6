import { badRequest, type DetailedError, firstRefusal } from "./openai-style";

/** The reports are of `items` and `required`. The rules for the top level and `additionalProperties` are assumptions. */
export const SCHEMA_SOURCE = [
  "https://github.com/streamnative/streamnative-mcp-server/issues/26",
  "https://github.com/kevinwatt/mysql-mcp/issues/5",
].join("; ");

interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: unknown;
  items?: Schema;
  anyOf?: Schema[];
}

const NOT_AT_THE_TOP = ["oneOf", "anyOf", "allOf", "enum", "const", "not"];

function ownProblem(schema: Schema, isStrict: boolean): string | undefined {
  const types = [schema.type].flat();
  if (types.includes("array") && !schema.items) return "array schema missing items.";
  if (!isStrict || !types.includes("object")) return undefined;
  if (schema.additionalProperties !== false)
    return "'additionalProperties' is required to be supplied and to be false.";
  const optional = Object.keys(schema.properties ?? {}).find((name) => !schema.required?.includes(name));
  return (
    optional &&
    `'required' is required to be supplied and to be an array including every key in properties. Missing '${optional}'.`
  );
}

function problemIn(schema: Schema, isStrict: boolean, path: string[]): string | undefined {
  const own = ownProblem(schema, isStrict);
  if (own) return `In context=(${path.map((step) => `'${step}'`).join(", ")}), ${own}`;
  const within = (inner: Schema, ...steps: string[]): string | undefined =>
    problemIn(inner, isStrict, [...path, ...steps]);
  return (
    firstRefusal(Object.entries(schema.properties ?? {}), ([name, inner]) => within(inner, "properties", name)) ??
    firstRefusal(schema.anyOf, (inner, index) => within(inner, "anyOf", String(index))) ??
    (schema.items && within(schema.items, "items"))
  );
}

function problemOf(schema: Schema, isStrict: boolean): string | undefined {
  if (NOT_AT_THE_TOP.some((keyword) => keyword in schema)) {
    return `schema must have type 'object' and not have '${NOT_AT_THE_TOP.join("'/'")}' at the top level.`;
  }
  if (Object.keys(schema).length > 0 && schema.type !== "object") {
    return `schema must be a JSON Schema of 'type: "object"', got 'type: "${schema.type ?? "None"}"'.`;
  }
  return problemIn(schema, isStrict, []);
}

/** Refuses a function whose parameters are outside the part of JSON Schema that OpenAI takes. */
export function refuseSchema(
  param: string,
  { name, parameters, strict }: { name?: string; parameters?: unknown; strict?: boolean | null },
): DetailedError | false {
  const problem = problemOf(parameters ?? {}, strict === true);
  return (
    problem !== undefined &&
    badRequest(`Invalid schema for function '${name}': ${problem}`, { code: "invalid_function_parameters", param })
  );
}
