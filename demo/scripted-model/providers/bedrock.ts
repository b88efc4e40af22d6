import { converseProtocol, exceptionOf } from "../bedrock/converse-protocol";
import { converseRoute } from "../bedrock/converse-route";
import { refuseSignature } from "../bedrock/refuse-signature";
import { type ListedModel, USUAL_MODELS } from "../catalogue";
import { cloudClaudes } from "../claude/claude-route";
import { pageOf } from "../page-of";
import type { ImitatedProvider, Page, Rule } from "../provider-server";

const REGION = "us-east-1";
/** A name in the catalogue that starts so is an inference profile, and its model is served only through it. */
const PROFILE = /^(us|eu|apac|global)\./;

const baseId = ({ name }: ListedModel): string => name.replace(PROFILE, "");
const arnOf = (model: ListedModel): string => `arn:aws:bedrock:${REGION}::foundation-model/${baseId(model)}`;

/** It says nothing of limits, tools or thinking. Source: @aws-sdk/client-bedrock, FoundationModelSummary. */
function describeModel(model: ListedModel): object {
  return {
    modelArn: arnOf(model),
    modelId: baseId(model),
    modelName: baseId(model),
    providerName: model.maker.replace(/^./, (first) => first.toUpperCase()),
    inputModalities: model.seesImages ? ["TEXT", "IMAGE"] : ["TEXT"],
    outputModalities: ["TEXT"],
    responseStreamingSupported: true,
    customizationsSupported: [],
    inferenceTypesSupported: [PROFILE.test(model.name) ? "INFERENCE_PROFILE" : "ON_DEMAND"],
    modelLifecycle: { status: "ACTIVE", startOfLifeTime: `${model.released}T00:00:00Z` },
  };
}

/** Source: @aws-sdk/client-bedrock, InferenceProfileSummary. */
function describeProfile(model: ListedModel): object {
  return {
    inferenceProfileId: model.name,
    inferenceProfileName: model.name,
    inferenceProfileArn: `arn:aws:bedrock:${REGION}:123456789012:inference-profile/${model.name}`,
    createdAt: `${model.released}T00:00:00Z`,
    models: [{ modelArn: arnOf(model) }],
    status: "ACTIVE",
    type: "SYSTEM_DEFINED",
  };
}

function listProfiles(profiles: ListedModel[], query: URLSearchParams): Page {
  const size = Number(query.get("maxResults") ?? 100);
  if (!(size >= 1 && size <= 1000))
    return { status: 400, message: "Value at 'maxResults' failed to satisfy constraint" };
  const { page, next } = pageOf(query.get("type") === "APPLICATION" ? [] : profiles, size, query.get("nextToken"));
  return { json: { inferenceProfileSummaries: page.map(describeProfile), nextToken: next } };
}

export const bedrock: ImitatedProvider = {
  maker: "amazon",
  models: [...USUAL_MODELS, ...cloudClaudes((name) => `us.anthropic.${name}-v1:0`)],
  open({ url, apiKey, catalogue, now }) {
    const identity = {
      region: REGION,
      accessKeyId: "ASIASCRIPTED00000000",
      secretAccessKey: `secret-${apiKey}`,
      sessionToken: `session-${apiKey}`,
    };
    const profiles = catalogue.current.filter(({ name }) => PROFILE.test(name));
    const needsProfile = (name: string): string | false =>
      profiles.some((profile) => baseId(profile) === name) &&
      `Invocation of model ID ${name} with on-demand throughput isn’t supported. Retry your request with the ID or ARN of an inference profile that contains this model.`;
    const profileRule: Rule<unknown> = {
      name: "through a profile",
      source: "https://github.com/aws-samples/bedrock-multi-agents-collaboration-workshop/issues/21",
      check: ({ model }) => needsProfile(model.name),
    };
    return {
      access: (choice) => ({
        name: choice.claude ? catalogue.current.find(({ maker }) => maker === "anthropic")?.name : undefined,
        baseUrl: url,
        ...(choice.identity ? { cloud: { ...identity } } : { apiKey, cloud: { region: REGION } }),
      }),
      refuseCredential(incoming) {
        const { authorization } = incoming.headers;
        if (!authorization?.startsWith("Bearer ")) return refuseSignature(incoming, identity);
        return authorization === `Bearer ${apiKey}`
          ? null
          : { status: 403, message: "Authentication failed: Please make sure your API Key is valid." };
      },
      calls: [converseRoute(now, [profileRule])],
      pages: [
        {
          method: "GET",
          path: /^\/foundation-models$/,
          answer() {
            const models = new Map(catalogue.current.map((model) => [baseId(model), model]));
            return { json: { modelSummaries: [...models.values()].map(describeModel) } };
          },
        },
        { method: "GET", path: /^\/inference-profiles$/, answer: ({ query }) => listProfiles(profiles, query) },
      ],
      unknownModel(name) {
        const isRetired = catalogue.all.some((model) => model.name === name);
        if (isRetired)
          return {
            status: 404,
            message:
              "This model version has reached the end of its life. Please refer to the AWS documentation for more details.",
          };
        return { status: 400, message: needsProfile(name) || "The provided model identifier is invalid." };
      },
      error: converseProtocol.error,
      errorHeaders: (error) => ({ "x-amzn-errortype": exceptionOf(error) }),
    };
  },
};
