import { createRequire } from "node:module";
import type { ZodType } from "zod";
import { badRequest, type DetailedError } from "./openai-style";

type Path = (string | number)[];

/** What these hold is the caller's own. */
const FREE_FORM = ["parameters", "arguments", "metadata", "schema"];
const SCHEMA_FILE = "@mistralai/mistralai/models/components/chatcompletionrequest.js";

/** It takes a tenth of a second to load, so only a request to Mistral does so. */
function requestSchema(): ZodType {
  return createRequire(import.meta.url)(SCHEMA_FILE).ChatCompletionRequest$outboundSchema;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function camelCased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(camelCased);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [
      key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
      FREE_FORM.includes(key) ? inner : camelCased(inner),
    ]),
  );
}

function droppedFields(sent: unknown, kept: unknown, path: Path): Path[] {
  if (!isObject(sent) || !isObject(kept)) return [];
  // Mistral names a message's role in the path of a field.
  const here = path.length === 2 && path[0] === "messages" ? [...path, String(sent.role)] : path;
  return Object.entries(sent).flatMap(([key, inner]) => {
    const next = [...here, Array.isArray(sent) ? Number(key) : key];
    if (!(key in kept)) return [next];
    return FREE_FORM.includes(key) ? [] : droppedFields(inner, kept[key], next);
  });
}

/**
 * The SDK's schema turns its camel-case request into the one that is sent, and drops what it does not know. So a field
 * that does not survive the round trip is one that the API forbids.
 */
export function refuseBySchema(body: object): DetailedError | false {
  const { data, error } = requestSchema().safeParse(camelCased(body));
  const detail = error
    ? error.issues.map(({ code, path, message }) => ({ type: code, loc: ["body", ...path], msg: message }))
    : droppedFields(body, data, []).map((path) => ({
        type: "extra_forbidden",
        loc: ["body", ...path],
        msg: "Extra inputs are not permitted",
      }));
  const summary = detail.map(({ loc, msg }) => `${loc.join(".")}: ${msg}`).join("; ");
  return detail.length > 0 && badRequest(summary, { status: 422, details: { detail } });
}
