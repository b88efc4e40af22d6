import { type ListedModel, USUAL_MODELS } from "../catalogue";
import { geminiProtocol } from "../gemini/gemini-protocol";
import { geminiRoute } from "../gemini/gemini-route";
import { pageOf } from "../page-of";
import type { ImitatedProvider } from "../provider-server";
import type { ScriptedError } from "../script";

export const GEMINI_MODELS = USUAL_MODELS.map((model) => ({ ...model, alwaysThinks: model.thinking === "effort" }));

/** The real list holds models that cannot hold a conversation. */
const EMBEDDER = {
  name: "models/scripted-embedding",
  version: "001",
  displayName: "scripted-embedding",
  inputTokenLimit: 2_048,
  outputTokenLimit: 1,
  supportedGenerationMethods: ["embedContent", "countTokens"],
};

/** Source: @google-ai/generativelanguage, build/protos/google/ai/generativelanguage/v1beta/model.proto. */
function describe(model: ListedModel): object {
  return {
    name: `models/${model.name}`,
    version: "001",
    displayName: model.name,
    inputTokenLimit: model.window,
    outputTokenLimit: model.outputLimit,
    supportedGenerationMethods: ["generateContent", "countTokens", "createCachedContent", "batchGenerateContent"],
    thinking: model.thinking !== "none" || undefined,
  };
}

function unknownModel(name = ""): ScriptedError {
  const message = `models/${name} is not found for API version v1beta, or is not supported for generateContent. Call ListModels to see the list of available models and their supported methods.`;
  return { status: 404, message };
}

export const google: ImitatedProvider = {
  maker: "google",
  models: GEMINI_MODELS,
  open: ({ url, apiKey, catalogue, now }) => ({
    access: () => ({ apiKey, baseUrl: url }),
    refuseCredential({ headers, query }) {
      const given = headers["x-goog-api-key"] ?? query.get("key");
      if (!given)
        return {
          status: 403,
          message:
            "Method doesn't allow unregistered callers. Please use API Key or other form of API consumer identity to call this API.",
        };
      // A wrong key is a 400 here, and no 401.
      return given === apiKey
        ? null
        : { status: 400, message: "API key not valid. Please pass a valid API key.", code: "API_KEY_INVALID" };
    },
    calls: [geminiRoute("/v1beta/models", now)],
    pages: [
      {
        method: "GET",
        path: /^\/v1beta\/models(\/(?<model>[^:]+))?$/,
        answer({ query, params }) {
          if (params.model) {
            const model = catalogue.find(params.model);
            return model ? { json: describe(model) } : unknownModel(params.model);
          }
          const size = Math.min(Number(query.get("pageSize")) || 50, 1000);
          const { page, next } = pageOf([...catalogue.current.map(describe), EMBEDDER], size, query.get("pageToken"));
          return { json: { models: page, nextPageToken: next } };
        },
      },
    ],
    unknownModel,
    error: geminiProtocol.error,
  }),
};
