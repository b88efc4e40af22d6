import type { NormalizedSchema } from "@smithy/core/schema";
import { awsLibraries } from "./aws-libraries";

type Structure = typeof import("@aws-sdk/client-bedrock-runtime").ConverseRequest$;

/** The client's schemas leave constraints out. Source: botocore, data/bedrock-runtime/2023-09-30/service-2.json. */
const CONSTRAINTS: Record<string, RegExp> = {
  "ToolSpecification.name": /^[a-zA-Z0-9_-]{1,64}$/,
  "ToolSpecification.description": /./s,
  "ToolUseBlock.name": /^[a-zA-Z0-9_-]{1,64}$/,
  "ToolUseBlock.toolUseId": /^[a-zA-Z0-9_.:-]{1,64}$/,
  "ToolResultBlock.toolUseId": /^[a-zA-Z0-9_.:-]{1,64}$/,
  "ToolResultBlock.status": /^(success|error)$/,
  "SystemContentBlock.text": /./s,
  "Message.role": /^(user|assistant|system)$/,
  "ImageBlock.format": /^(png|jpeg|gif|webp)$/,
  "CachePointBlock.type": /^default$/,
  "CachePointBlock.ttl": /^(5m|1h)$/,
  "InferenceConfiguration.maxTokens": /^[1-9]\d*$/,
};

function structureProblem(schema: NormalizedSchema, value: Record<string, unknown>, path: string): string | undefined {
  const [, , shape, , names, , requiredCount = 0] = schema.getSchema() as Structure;
  // As in every AWS service, a field that the schema lacks is ignored.
  const given = names.filter((name) => value[name] != null);
  if (schema.isUnionSchema() && given.length !== 1)
    return `${shape} object at ${path} must set one of the following keys: ${names.join(", ")}.`;
  const invalid = (name: string, constraint: string): string =>
    `1 validation error detected: Value at '${path}.${name}' failed to satisfy constraint: Member must ${constraint}`;
  const missing = names.slice(0, requiredCount).find((name) => !given.includes(name));
  if (missing) return invalid(missing, "not be null");
  for (const name of given) {
    const pattern = CONSTRAINTS[`${shape}.${name}`];
    if (pattern?.test(String(value[name])) === false)
      return invalid(name, `satisfy regular expression pattern: ${pattern.source}`);
    const problem = problemIn(schema.getMemberSchema(name), value[name], `${path}.${name}`);
    if (problem) return problem;
  }
}

function problemIn(schema: NormalizedSchema, value: unknown, path: string): string | undefined {
  const wrongType = `Unexpected value type at ${path}`;
  if (schema.isListSchema()) {
    if (!Array.isArray(value)) return wrongType;
    return value.map((item, index) => problemIn(schema.getValueSchema(), item, `${path}.${index}`)).find(Boolean);
  }
  if (schema.isStructSchema()) {
    return value?.constructor === Object ? structureProblem(schema, value as Record<string, unknown>, path) : wrongType;
  }
  if ((schema.isStringSchema() || schema.isBlobSchema()) && typeof value !== "string") return wrongType;
  return schema.isNumericSchema() && typeof value !== "number" ? wrongType : undefined;
}

/** Where a Converse request departs from AWS's own schema of it. */
export function smithyProblem(body: object, modelId: string): string | undefined {
  const { runtime, schemas } = awsLibraries();
  const schema = schemas.NormalizedSchema.of(runtime.ConverseRequest$);
  return problemIn(schema, { ...body, modelId }, "request")?.replace("request.", "");
}
