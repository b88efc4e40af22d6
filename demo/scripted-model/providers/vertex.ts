import type { ListedModel } from "../catalogue";
import { claudeRoute, cloudClaudes, fieldsRule } from "../claude/claude-route";
import type { MessagesBody } from "../claude/messages-body";
import { geminiProtocol } from "../gemini/gemini-protocol";
import { geminiRoute } from "../gemini/gemini-route";
import { messagesProtocol } from "../messages-protocol";
import { pageOf } from "../page-of";
import type { ImitatedProvider, Rule } from "../provider-server";
import type { ScriptedError } from "../script";
import { GEMINI_MODELS } from "./google";
import { serviceAccount } from "./service-account";

const PROJECT = "scripted-project";
const SCOPE = "/projects/(?<project>[^/]+)/locations/[^/]+";

function unknownModel(name: string): ScriptedError {
  return {
    status: 404,
    message: `Publisher Model \`${name}\` was not found or your project does not have access to it.`,
  };
}

const publisherRule: Rule<unknown> = {
  name: "the model's own publisher",
  source: "@anthropic-ai/vertex-sdk, src/client.ts",
  check: ({ incoming, model }) => !incoming.path.includes(`/publishers/${model.maker}/`) && unknownModel(model.name),
};

const outputRule: Rule<unknown> = {
  name: "output limit",
  source: "https://github.com/aaif-goose/goose/issues/11364",
  check: ({ request: { maxOutputTokens = 1 }, model }) =>
    (maxOutputTokens < 1 || maxOutputTokens > model.outputLimit) &&
    `Unable to submit request because it has a maxOutputTokens value of ${maxOutputTokens} but the supported range is from 1 (inclusive) to ${model.outputLimit + 1} (exclusive). Update the value and try again.`,
};

const versionRule: Rule<MessagesBody> = {
  name: "API version",
  source: "@ai-sdk/google-vertex, src/anthropic/google-vertex-anthropic-provider.ts",
  check: ({ body }) => body.anthropic_version !== "vertex-2023-10-16" && "anthropic_version: Field required",
};

/** It says nothing of a model's limits or abilities. Source: the discovery document's PublisherModel. */
function describe({ maker, name }: ListedModel): object {
  return {
    name: `publishers/${maker}/models/${name}`,
    versionId: "default",
    openSourceCategory: "PROPRIETARY",
    launchStage: "GA",
    publisherModelTemplate: `projects/{project}/locations/{location}/publishers/${maker}/models/${name}@default`,
  };
}

export const vertex: ImitatedProvider = {
  maker: "google",
  models: [...GEMINI_MODELS, ...cloudClaudes((name) => name)],
  open({ url, apiKey, catalogue, now }) {
    const account = serviceAccount(PROJECT, url, now);
    const claudePath = new RegExp(
      `^/v1${SCOPE}/publishers/anthropic/models/(?<model>[^:]+):(rawPredict|streamRawPredict)$`,
    );
    return {
      access({ claude, identity = claude }) {
        const name = claude ? catalogue.current.find(({ maker }) => maker === "anthropic")?.name : undefined;
        if (!identity) return { name, baseUrl: url, apiKey, cloud: {} as Record<string, string> };
        return { name, baseUrl: url, cloud: { project: PROJECT, location: "global", serviceAccount: account.json() } };
      },
      refuseCredential({ headers, query, path, params }) {
        const key = headers["x-goog-api-key"] ?? query.get("key");
        if (account.isSignedIn(headers.authorization?.replace(/^Bearer /, "") ?? "")) {
          const project = params.project ?? PROJECT;
          if (project !== PROJECT)
            return {
              status: 403,
              message: `Permission denied on resource project ${project}.`,
              code: "CONSUMER_INVALID",
            };
          // Only a key names a project by itself.
          return params.model && !params.project
            ? { status: 400, message: "Invalid resource field value in the request.", code: "RESOURCE_PROJECT_INVALID" }
            : null;
        }
        // That a key opens Gemini's calls and nothing else is an assumption. The refusal's words are from
        // https://github.com/SillyTavern/SillyTavern/issues/4223.
        if (key === apiKey && /enerateContent$/.test(path)) return null;
        const message = key
          ? "API keys are not supported by this API. Expected OAuth2 access token or other authentication credentials that assert a principal."
          : "Request had invalid authentication credentials. Expected OAuth 2 access token, login cookie or other valid authentication credential.";
        return { status: 401, message, code: key ? "CREDENTIALS_MISSING" : undefined };
      },
      calls: [
        geminiRoute(`/v1(beta1)?(${SCOPE})?/publishers/google/models`, now, [publisherRule, outputRule]),
        {
          ...claudeRoute(claudePath, now, [
            publisherRule,
            versionRule,
            fieldsRule(["anthropic_version", "anthropic_beta"]),
          ]),
          // Google answers for credentials, names and quotas, and Anthropic for the rest.
          error: (error) =>
            ([401, 403, 404, 429].includes(error.status) ? geminiProtocol : messagesProtocol).error(error),
        },
      ],
      pages: [
        account.tokenEndpoint,
        {
          method: "GET",
          path: /^\/v1beta1\/publishers\/(?<publisher>[^/]+)\/models$/,
          answer({ params: { publisher }, query }) {
            const size = Number(query.get("pageSize")) || 100;
            if (size > 300)
              return { status: 400, message: "Page size should be non-negative and the maximum size is 300." };
            const models = catalogue.current.filter(({ maker }) => publisher === "*" || maker === publisher);
            const { page, next } = pageOf(models.map(describe), size, query.get("pageToken"));
            return { json: { publisherModels: page.length > 0 ? page : undefined, nextPageToken: next } };
          },
        },
      ],
      unknownModel,
      error: geminiProtocol.error,
    };
  },
};
