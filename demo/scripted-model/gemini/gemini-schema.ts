import { z } from "zod";

// Google's protos on npm lag behind the API, so this follows its discovery document, aiplatform.v1beta1 of 2026-12-01.
// The API takes each name in snake case too, which no client here writes.

const opaque = (...names: string[]): Record<string, z.ZodOptional> =>
  Object.fromEntries(names.map((name) => [name, z.unknown().optional()]));
const anyCase = (...values: string[]): z.ZodType<string> => z.string().toUpperCase().pipe(z.enum(values));
const struct = z.record(z.string(), z.unknown());

export interface OpenApiSchema {
  type?: string;
  items?: OpenApiSchema;
  properties?: Record<string, OpenApiSchema>;
  anyOf?: OpenApiSchema[];
  required?: string[];
}

const part = z.strictObject({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  inlineData: z.strictObject({ mimeType: z.string(), data: z.string(), ...opaque("displayName") }).optional(),
  functionCall: z.strictObject({ id: z.string().optional(), name: z.string(), args: struct.optional() }).optional(),
  functionResponse: z
    .strictObject({
      id: z.string().optional(),
      name: z.string(),
      response: struct,
      parts: z.unknown().optional(),
      ...opaque("scheduling"),
    })
    .optional(),
  ...opaque(
    "fileData",
    "executableCode",
    "codeExecutionResult",
    "videoMetadata",
    "mediaResolution",
    "toolCall",
    "toolResponse",
  ),
});
const content = z.strictObject({ role: z.string().optional(), parts: z.array(part).default([]) });

function requestSchema(moreSchemaFields: string[], moreFields: string[]) {
  const schema: z.ZodType<OpenApiSchema> = z.lazy(() =>
    z.strictObject({
      type: anyCase("STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL").optional(),
      items: schema.optional(),
      properties: z.record(z.string(), schema).optional(),
      anyOf: z.array(schema).optional(),
      required: z.array(z.string()).optional(),
      enum: z.array(z.string()).optional(),
      ...opaque("format", "title", "description", "nullable", "default", "example", "pattern", "propertyOrdering"),
      ...opaque(
        "minimum",
        "maximum",
        "minItems",
        "maxItems",
        "minLength",
        "maxLength",
        "minProperties",
        "maxProperties",
      ),
      ...opaque(...moreSchemaFields),
    }),
  );
  const declaration = z.strictObject({
    name: z.string(),
    parameters: schema.optional(),
    parametersJsonSchema: z.unknown().optional(),
    ...opaque("description", "behavior", "response", "responseJsonSchema"),
  });
  const thinkingConfig = z.strictObject({
    includeThoughts: z.boolean().optional(),
    thinkingBudget: z.int().optional(),
    thinkingLevel: anyCase("MINIMAL", "LOW", "MEDIUM", "HIGH").optional(),
  });
  return z.strictObject({
    contents: z.array(content).default([]),
    systemInstruction: content.optional(),
    tools: z
      .array(
        z.strictObject({
          functionDeclarations: z.array(declaration).optional(),
          ...opaque("googleSearch", "codeExecution", "urlContext", "computerUse", "googleMaps"),
        }),
      )
      .optional(),
    generationConfig: z
      .strictObject({
        maxOutputTokens: z.int().optional(),
        thinkingConfig: thinkingConfig.optional(),
        ...opaque(
          "temperature",
          "topP",
          "topK",
          "seed",
          "stopSequences",
          "candidateCount",
          "presencePenalty",
          "frequencyPenalty",
        ),
        ...opaque("responseMimeType", "responseSchema", "responseJsonSchema", "responseModalities", "mediaResolution"),
      })
      .optional(),
    ...opaque("toolConfig", "safetySettings", "cachedContent", ...moreFields),
  });
}

export const GEMINI_SCHEMAS = {
  google: requestSchema([], ["model", "serviceTier"]),
  vertex: requestSchema(["additionalProperties", "ref", "defs"], ["labels", "modelArmorConfig"]),
};

export type GeminiBody = z.output<typeof GEMINI_SCHEMAS.google>;
export type GeminiContent = GeminiBody["contents"][number];

export function declarationsOf({
  tools = [],
}: GeminiBody): NonNullable<NonNullable<GeminiBody["tools"]>[number]["functionDeclarations"]> {
  return tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations);
}
