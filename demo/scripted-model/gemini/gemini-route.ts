import { imageTypeOf } from "@/server/core/text/image-type";
import { automaticCache } from "../prefix-cache";
import type { CallRoute, Rule } from "../provider-server";
import { geminiProtocol, isThoughtSignature } from "./gemini-protocol";
import {
  declarationsOf,
  GEMINI_SCHEMAS,
  type GeminiBody,
  type GeminiContent,
  type OpenApiSchema,
} from "./gemini-schema";

const DOCS = "https://ai.google.dev/gemini-api/docs";
const GEMINI_CLI = "https://github.com/google-gemini/gemini-cli/issues";
const DISCOVERY = "google-api-python-client 2.204 (PyPI), discovery_cache/documents/aiplatform.v1beta1.json";
const MAX_DECLARATIONS = 512;
const UNSIGNED = ["skip_thought_signature_validator", "context_engineering_is_the_way_to_go"];
const MAX_THINKING_BUDGET = 24_576;

function count(content: GeminiContent | undefined, kind: "functionCall" | "functionResponse"): number {
  return content?.parts.filter((part) => part[kind]).length ?? 0;
}

/** In a response, `$ref` names one of its media parts, whatever it meant in the tool's output. */
function firstRef(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return undefined;
  return "$ref" in value ? value.$ref : Object.values(value).map(firstRef).find(Boolean);
}

function schemaFault(
  { type, items, properties = {}, anyOf = [], required = [] }: OpenApiSchema,
  path: string,
): string | undefined {
  if (type?.toUpperCase() === "ARRAY" && !items) return `${path}.items: missing field.`;
  const undefinedAt = required.findIndex((name) => !(name in properties));
  if (undefinedAt >= 0) return `${path}.required[${undefinedAt}]: property is not defined`;
  return [
    items && schemaFault(items, `${path}.items`),
    ...Object.entries(properties).map(([name, inner]) => schemaFault(inner, `${path}.properties[${name}]`)),
    ...anyOf.map((inner, index) => schemaFault(inner, `${path}.any_of[${index}]`)),
  ].find(Boolean);
}

const RULES: Rule<GeminiBody>[] = [
  {
    name: "known fields",
    source: DISCOVERY,
    check({ body, request }) {
      const [issue] =
        GEMINI_SCHEMAS[request.provider === "vertex" ? "vertex" : "google"].safeParse(body).error?.issues ?? [];
      if (!issue) return;
      const path = issue.path.join(".");
      if (issue.code !== "unrecognized_keys") return `Invalid value at '${path}': ${issue.message}`;
      return `Invalid JSON payload received. Unknown name "${issue.keys[0]}"${path && ` at '${path}'`}: Cannot find field.`;
    },
  },
  {
    name: "roles, and no empty content",
    source: `${DISCOVERY}, Content and Part`,
    check({ body: { contents } }) {
      if (!contents?.length) return "* GenerateContentRequest.contents: contents is not specified";
      if (contents.some(({ role = "user" }) => role !== "user" && role !== "model"))
        return "Please use a valid role: user, model.";
      const empty = contents.findIndex(({ parts }) => !parts?.length);
      if (empty >= 0) return `* GenerateContentRequest.contents[${empty}].parts: contents.parts must not be empty.`;
      const hasNoData = (part: object): boolean => Object.keys(part).every((key) => key.startsWith("thought"));
      const bare = contents.findIndex(({ parts }) => parts.some(hasNoData));
      return (
        bare >= 0 &&
        `* GenerateContentRequest.contents[${bare}].parts: required oneof field 'data' must have one initialized field`
      );
    },
  },
  {
    name: "calls and responses in turn",
    source: `${GEMINI_CLI}/26486, ${GEMINI_CLI}/17208`,
    check({ body: { contents } }) {
      for (const [at, content] of contents.entries()) {
        const [before, calls] = [contents[at - 1], count(content, "functionCall")];
        if (calls > 0 && (!before || before.role === "model")) {
          return "Please ensure that function call turn comes immediately after a user turn or after a function response turn.";
        }
        if (count(content, "functionResponse") > 0 && count(before, "functionCall") === 0) {
          return "Please ensure that function response turn comes immediately after a function call turn.";
        }
        if (calls > 0 && calls !== count(contents[at + 1], "functionResponse")) {
          return "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.";
        }
      }
    },
  },
  {
    name: "a response names its function, and refers to nothing",
    source:
      "https://github.com/archestra-ai/archestra/pull/7583, https://github.com/router-for-me/CLIProxyAPI/issues/6065",
    check({ body: { contents } }) {
      for (const [at, { parts }] of contents.entries()) {
        const called = contents[at - 1]?.parts.map(({ functionCall }) => functionCall?.name);
        for (const { name, response, parts: media } of parts.flatMap((part) => part.functionResponse ?? [])) {
          if (!called?.includes(name)) return "Request contains an invalid argument.";
          const ref = !media && firstRef(response);
          if (ref)
            return `The referenced name \`${ref}\` in function_response.response does not match to a display_name in the function_response.parts.`;
        }
      }
    },
  },
  {
    name: "ends with the user, and on Vertex with nothing after function responses",
    source:
      "https://github.com/anomalyco/opencode/issues/45359, https://github.com/router-for-me/CLIProxyAPI/issues/5607",
    check({ body, request }) {
      const last = body.contents.at(-1);
      const trails =
        request.provider === "vertex" && count(last, "functionResponse") > 0 && !last?.parts.at(-1)?.functionResponse;
      return (last?.role === "model" || trails) && "Requests ending with a model turn are not supported.";
    },
  },
  {
    name: "function declarations",
    // That a repeated name, a list without `items` and an undefined required property are refused is an assumption.
    source: `${DISCOVERY}, Tool, FunctionDeclaration and Schema`,
    check({ body }) {
      const declarations = declarationsOf(body);
      if (declarations.length > MAX_DECLARATIONS)
        return `At most ${MAX_DECLARATIONS} function declarations can be specified.`;
      for (const [index, { name, parameters, parametersJsonSchema }] of declarations.entries()) {
        const path = `* GenerateContentRequest.tools[0].function_declarations[${index}]`;
        if (!/^[a-zA-Z_][\w.:-]{0,127}$/.test(name))
          return `${path}.name: Invalid function name. Must start with a letter or an underscore.`;
        if (declarations.findIndex((other) => other.name === name) < index)
          return `Duplicate function declaration found: ${name}`;
        if (parameters && parametersJsonSchema)
          return `${path}: parameters_json_schema must not be set when parameters is set.`;
        const fault = parameters && schemaFault(parameters, `${path}.parameters`);
        if (fault) return fault;
      }
    },
  },
  {
    name: "the model's kind of thinking",
    source:
      "https://github.com/sterlp/eclipse-peon-ai/issues/115, https://github.com/RooCodeInc/Roo-Code/issues/10700, https://github.com/vercel/ai/issues/8027, https://github.com/juspay/neurolink/pull/1707, https://github.com/checkmarble/llmberjack/pull/14",
    check({ body, model }) {
      const {
        thinkingLevel: level,
        thinkingBudget: budget,
        includeThoughts,
      } = body.generationConfig?.thinkingConfig ?? {};
      if (level && budget !== undefined) return "You can only set only one of thinking budget and thinking level.";
      if (level && ["budget", "none"].includes(model.thinking))
        return "Thinking level is not supported for this model.";
      if ((budget || includeThoughts) && model.thinking === "none") return "Thinking is not supported for this model.";
      if (budget === 0 && model.alwaysThinks) return "Budget 0 is invalid. This model only works in thinking mode.";
      if (level?.toUpperCase() === "MINIMAL" && model.alwaysThinks)
        return "Thinking level MINIMAL is not supported for this model. Please retry with other thinking level.";
      const isOutside =
        budget !== undefined && (budget < -1 || (model.thinking === "budget" && budget > MAX_THINKING_BUDGET));
      return (
        isOutside &&
        `The thinking budget ${budget} is invalid. Please choose a value between 0 and ${MAX_THINKING_BUDGET}.`
      );
    },
  },
  {
    name: "real signatures",
    source: `${DOCS}/thought-signatures, ${GEMINI_CLI}/13467`,
    check: ({ body }) =>
      body.contents
        .flatMap(({ parts }) => parts.flatMap(({ thoughtSignature }) => thoughtSignature ?? []))
        .some((signature) => !UNSIGNED.includes(signature) && !isThoughtSignature(signature)) &&
      "Corrupted thought signature.",
  },
  {
    name: "each step of the turn under way is signed",
    source: `${DOCS}/thought-signatures`,
    check({ body: { contents }, model }) {
      if (model.thinking === "budget" || model.thinking === "none") return;
      const promptAt = contents.findLastIndex(
        (content) => content.role !== "model" && count(content, "functionResponse") === 0,
      );
      for (const [at, { parts }] of contents.entries()) {
        const first = parts.find(({ functionCall }) => functionCall);
        if (at < promptAt || !first || first.thoughtSignature) continue;
        return `Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly. Additional data, function call \`default_api:${first.functionCall?.name}\` , position ${at + 1}.`;
      }
    },
  },
  {
    name: "images",
    source: "https://docs.cloud.google.com/gemini-enterprise-agent-platform/models/capabilities/image-understanding",
    check({ request: { images }, model }) {
      if (images.length > 0 && !model.seesImages) return `Image input modality is not enabled for models/${model.name}`;
      if (images.some(({ mediaType }) => mediaType === "image/gif")) return "Unsupported MIME type: image/gif";
      return images.some(({ bytes }) => !imageTypeOf(bytes)) && "Unable to process input image.";
    },
  },
  {
    name: "window",
    source: `${GEMINI_CLI}/13006`,
    check: ({ inputTokens, model }) =>
      inputTokens > model.window &&
      `The input token count (${inputTokens}) exceeds the maximum number of tokens allowed (${model.window}).`,
  },
];

/** `generateContent` and its stream at `modelPath`. `rules` are those of whoever serves it. */
export function geminiRoute(
  modelPath: string,
  now: () => number,
  rules: Rule<GeminiBody>[] = [],
): CallRoute<GeminiBody> {
  // The minimum is from https://ai.google.dev/gemini-api/docs/caching, which gives no lifetime, so this one is an assumption.
  const cache = automaticCache({ now, lifetimeMs: 300_000, minimumTokens: 4_096 });
  return {
    path: new RegExp(`^${modelPath}/(?<model>[^:]+):(generateContent|(?<stream>streamGenerateContent))$`),
    protocol: geminiProtocol,
    rules: [...RULES, ...rules],
    cache: ({ body, model }) => ({
      cacheReadTokens: cache(model.name, [body.systemInstruction, body.tools, ...body.contents]),
    }),
    // A model that takes levels signs its calls even at the lowest.
    thinks: ({ body, model }) =>
      model.thinking === "budget"
        ? body.generationConfig?.thinkingConfig?.thinkingBudget !== 0
        : model.thinking !== "none",
  };
}
