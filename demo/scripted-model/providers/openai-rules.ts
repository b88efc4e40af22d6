import { imageTypeOf } from "@/server/core/text/image-type";
import type { ListedModel } from "../catalogue";
import type { Rule } from "../provider-server";
import { badRequest, type DetailedError, firstRefusal, isThinkingLevel } from "./openai-style";

export const OPENAI_TYPES = "openai 3.77 (PyPI), types";
export const OPENAI_SPEC = "https://github.com/openai/openai-openapi, openapi.json";
const MAX_ID_LENGTH = 64;

/** Whether it is of GPT-5.6's generation or later, which has more levels of effort and another cache. */
export function isRecent({ released }: ListedModel): boolean {
  return released >= "2026-06-01";
}

export function refuseUnknownField(value: object, known: string, at = ""): DetailedError | false {
  const names = known.split(/\s+/);
  const field = Object.keys(value).find((name) => !names.includes(name));
  return (
    field !== undefined &&
    badRequest(`Unknown parameter: '${at}${field}'.`, { code: "unknown_parameter", param: at + field })
  );
}

export function refuseLongId(param: string, id: unknown, maxLength = MAX_ID_LENGTH): DetailedError | false {
  if (typeof id !== "string" || id.length <= maxLength) return false;
  return badRequest(
    `Invalid '${param}': string too long. Expected a string with maximum length ${maxLength}, but got a string with length ${id.length} instead.`,
    { code: "string_above_max_length", param },
  );
}

export function refuseToolName(param: string, name: unknown, maxLength: number): DetailedError | false {
  if (/^[a-zA-Z0-9_-]+$/.test(String(name))) return refuseLongId(param, name, maxLength);
  return badRequest(
    `Invalid '${param}': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.`,
    { code: "invalid_value", param },
  );
}

export function unsupportedParameter(param: string, advice = ""): DetailedError {
  const message = `Unsupported parameter: '${param}' is not supported with this model.${advice}`;
  return badRequest(message, { code: "unsupported_parameter", param });
}

/** The rules for the parameters that Responses and chat completions share. `effortParam` is where each has the level. */
export function sharedRules<Body extends Record<string, unknown>>(
  effortParam: string,
  effortOf: (body: Body) => string | null | undefined,
): Rule<Body>[] {
  return [
    {
      name: "effort",
      source: `${OPENAI_TYPES}/shared_params/reasoning.py; @ai-sdk/openai, src/openai-language-model-capabilities.ts`,
      check({ body, model }) {
        const effort = effortOf(body);
        if (!effort) return false;
        if (model.thinking === "none") return unsupportedParameter(effortParam);
        const levels = [
          ...(model.alwaysThinks ? [] : ["none"]),
          ...["low", "medium", "high"],
          ...(isRecent(model) ? ["xhigh", "max"] : []),
        ];
        if (levels.includes(effort)) return false;
        const supported = new Intl.ListFormat("en").format(levels.map((level) => `'${level}'`));
        return badRequest(
          `Unsupported value: '${effort}' is not supported with the '${model.name}' model. Supported values are: ${supported}.`,
          { code: "unsupported_value", param: effortParam },
        );
      },
    },
    {
      name: "sampling while reasoning",
      source: `${OPENAI_TYPES}/responses/response_create_params.py`,
      check: ({ body, model }) =>
        (model.alwaysThinks || isThinkingLevel(effortOf(body))) &&
        firstRefusal(["temperature", "top_p"], (param) => (body[param] ?? 1) !== 1 && unsupportedParameter(param)),
    },
    {
      name: "cache options",
      // Which models keep a cache for a day is simplified, and the longest key is an assumption.
      source: `${OPENAI_TYPES}/responses/response_create_params.py; https://github.com/OpenHands/software-agent-sdk/pull/2311`,
      check({ body, model }) {
        const refuse = (param: string): DetailedError =>
          badRequest(`${param} is not supported on this model`, { code: "invalid_parameter", param });
        if (body.prompt_cache_options && !isRecent(model)) return refuse("prompt_cache_options");
        const retention = body.prompt_cache_retention;
        const isRefused = retention === "24h" ? model.thinking === "none" : retention && isRecent(model);
        return isRefused ? refuse("prompt_cache_retention") : refuseLongId("prompt_cache_key", body.prompt_cache_key);
      },
    },
    {
      name: "images",
      source: `${OPENAI_TYPES}/responses/response_error.py`,
      check({ request: { images }, model }) {
        if (images.length > 0 && !model.seesImages)
          return "Invalid content type. image_url is only supported by certain models.";
        return (
          images.some(({ bytes }) => !imageTypeOf(bytes)) &&
          badRequest("The image data you provided does not represent a valid image.", { code: "invalid_image" })
        );
      },
    },
  ];
}
