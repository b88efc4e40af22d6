import { type ListedModel, USUAL_MODELS } from "../catalogue";
import { claudeRoute, fieldsRule } from "../claude/claude-route";
import { tokensIn } from "../count-tokens";
import { messagesProtocol } from "../messages-protocol";
import type { ImitatedProvider, Page, Rule } from "../provider-server";
import type { ScriptedError } from "../script";

const LINES: Record<string, string> = { scripted: "sonnet", "scripted-strong": "opus", "scripted-mini": "haiku" };

const versionRule: Rule<unknown> = {
  name: "API version",
  source: "https://platform.claude.com/docs/en/api/versioning",
  check: ({ incoming }) => !incoming.headers["anthropic-version"] && "anthropic-version: header is required",
};

const sizeRule: Rule<unknown> = {
  name: "size",
  source: "https://platform.claude.com/docs/en/api/errors",
  check: ({ incoming }) =>
    Buffer.byteLength(incoming.raw) > 32_000_000 && {
      status: 413,
      message: "Request exceeds the maximum allowed number of bytes.",
    },
};

/** Source: @anthropic-ai/sdk, src/resources/models.ts. */
function describe(model: ListedModel): object {
  const is = (supported: boolean): object => ({ supported });
  const takesEffort = model.thinking === "effort" || model.thinking === "either";
  const level = is(takesEffort);
  const created = `${model.released}T00:00:00Z`;
  return {
    type: "model",
    id: model.name,
    display_name: model.name,
    created_at: created,
    lifecycle: model.retired ? "retired" : "active",
    deprecated_at: model.retired ? created : null,
    retires_at: model.retired ? created : null,
    line: LINES[model.name] ?? null,
    max_input_tokens: model.window,
    max_tokens: model.outputLimit,
    capabilities: {
      image_input: is(model.seesImages),
      effort: { ...level, low: level, medium: level, high: level, xhigh: level, max: level },
      thinking: {
        ...is(model.thinking !== "none"),
        types: {
          adaptive: level,
          enabled: is(model.thinking === "budget" || model.thinking === "either"),
          disabled: is(!model.alwaysThinks),
          between_tools: is(false),
        },
      },
    },
  };
}

function listModels(all: ListedModel[], query: URLSearchParams): Page {
  const limit = Number(query.get("limit") ?? 20);
  if (!(limit >= 1 && limit <= 1000)) return { status: 400, message: "limit: Input should be between 1 and 1000" };
  const asked = [...query.getAll("lifecycle"), ...query.getAll("lifecycle[]")].flatMap((stages) => stages.split(","));
  const stages = asked.length > 0 ? asked : ["active"];
  const models = all
    .filter(({ retired }) => stages.includes(retired ? "retired" : "active"))
    .sort((a, b) => b.released.localeCompare(a.released));
  const rest = models.slice(models.findIndex(({ name }) => name === query.get("after_id")) + 1);
  const page = rest.slice(0, limit);
  const ends = { first_id: page[0]?.name ?? null, last_id: page.at(-1)?.name ?? null };
  return { json: { data: page.map(describe), has_more: rest.length > limit, ...ends } };
}

function unknownModel(name = ""): ScriptedError {
  return { status: 404, message: `model: ${name}` };
}

export const anthropic: ImitatedProvider = {
  maker: "anthropic",
  models: USUAL_MODELS.map((model) => ({ ...model, alwaysThinks: model.thinking === "effort" })),
  open: ({ url, apiKey, catalogue, now }) => ({
    access: () => ({ apiKey, baseUrl: url }),
    refuseCredential: ({ headers }) =>
      headers["x-api-key"] === apiKey || headers.authorization === `Bearer ${apiKey}`
        ? null
        : { status: 401, message: "invalid x-api-key" },
    calls: [claudeRoute(/^\/v1\/messages$/, now, [sizeRule, versionRule, fieldsRule(["model"])])],
    pages: [
      {
        method: "GET",
        path: /^\/v1\/models(\/(?<model>.+))?$/,
        answer({ headers, query, params }) {
          if (!headers["anthropic-version"]) return { status: 400, message: "anthropic-version: header is required" };
          if (!params.model) return listModels(catalogue.all, query);
          const model = catalogue.find(params.model);
          return model ? { json: describe(model) } : unknownModel(params.model);
        },
      },
      {
        method: "POST",
        path: /^\/v1\/messages\/count_tokens$/,
        answer: ({ raw }) => ({ json: { input_tokens: Math.ceil(tokensIn(JSON.parse(raw), raw)) } }),
      },
    ],
    unknownModel,
    error: messagesProtocol.error,
  }),
};
