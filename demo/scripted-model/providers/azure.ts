import type { ListedModel } from "../catalogue";
import type { ImitatedProvider, PageRoute } from "../provider-server";
import { oauthErrorBody, openEntra } from "./entra";
import { detailedError, openAiRoutes } from "./openai";
import { openAiCache } from "./openai-cache";
import { bearerOf, createdAt, type DetailedError, modelsPage } from "./openai-style";

declare module "../catalogue" {
  interface ListedModel {
    /** On Azure, the model that this deployment serves. By default it has the deployment's name. */
    basedOn?: string;
  }
}

/** Later versions have no such route: https://github.com/openai/openai-python/issues/460. */
const VERSIONS_WITH_DEPLOYMENTS = ["2022-12-01", "2023-03-15-preview"];

/** The shape is from https://github.com/openai/openai-python/issues/447. */
function deploymentsPage(deployments: ListedModel[]): PageRoute {
  const page = modelsPage(/^\/openai\/deployments$/, deployments, (model) => ({
    object: "deployment",
    model: model.basedOn ?? model.name,
    owner: "organization-owner",
    status: "succeeded",
    created_at: createdAt(model),
  }));
  return {
    ...page,
    answer: (incoming) =>
      VERSIONS_WITH_DEPLOYMENTS.includes(incoming.query.get("api-version") ?? "")
        ? page.answer(incoming)
        : { status: 404, code: "404", message: "Resource not found" },
  };
}

/** All that could be deployed, so some of its names cannot be called. */
function offeredModelsPage(deployments: ListedModel[]): PageRoute {
  const undeployed = deployments.slice(0, 1).map((model) => ({ ...model, name: "not-deployed", basedOn: undefined }));
  return modelsPage(/^\/openai(\/v1)?\/models$/, [...deployments, ...undeployed], (model) => ({
    id: model.basedOn ?? model.name,
    status: "succeeded",
    created_at: createdAt(model),
    lifecycle_status: model.retired ? "deprecated" : "generally-available",
    capabilities: { inference: true, chat_completion: true, completion: false, embeddings: false, fine_tune: false },
  }));
}

/** The v1 API: https://learn.microsoft.com/en-us/azure/foundry/openai/api-version-lifecycle. */
export const azure: ImitatedProvider = {
  maker: "openai",
  open(site) {
    const { url, apiKey, catalogue, now } = site;
    const entra = openEntra(site);
    return {
      access: ({ identity }) => (identity ? { baseUrl: url, cloud: entra.identity } : { baseUrl: url, apiKey }),
      refuseCredential(incoming) {
        const [key, bearer] = [incoming.headers["api-key"], bearerOf(incoming)];
        if (key ? key === apiKey : bearer === apiKey || entra.accepts(bearer)) return null;
        const message =
          !key && bearer?.startsWith("entra-")
            ? "Unauthorized. Access token is missing, invalid, audience is incorrect (https://cognitiveservices.azure.com), or have expired."
            : "Access denied due to invalid subscription key or wrong API endpoint.";
        return { status: 401, code: "401", message };
      },
      // Azure's usual retention is shorter than OpenAI's: https://github.com/openai/codex/issues/25604.
      calls: openAiRoutes("/openai/v1", openAiCache(now, "in_memory"), "filter"),
      pages: [entra.tokenPage, deploymentsPage(catalogue.current), offeredModelsPage(catalogue.all)],
      unknownModel: () => ({
        status: 404,
        code: "DeploymentNotFound",
        message:
          "The API deployment for this resource does not exist. If you created the deployment within the last 5 minutes, please wait a moment and try again.",
      }),
      error: (error: DetailedError) => (error.type === "oauth" ? oauthErrorBody(error) : detailedError(error)),
    };
  },
};
