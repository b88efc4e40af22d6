import type { LanguageModelV3 } from "@ai-sdk/provider";
import { apiRoot, type ModelEndpoint } from "@/server/core/models/endpoint";
import type { ModelFacts } from "@/server/core/models/model-facts";
import { parseModelId } from "@/server/core/models/model-id";
import type { Provider } from "@/server/core/models/providers";
import { amending, renameReasoning, sendAllReasoning, sendCacheKey, sendWholeSchemas } from "./amend-body";

interface ClientSettings {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

type Opener = (
  settings: ClientSettings,
  model: { name: string; access: ModelEndpoint; facts: ModelFacts },
) => Promise<LanguageModelV3>;

function compatible(transformRequestBody?: typeof renameReasoning): Opener {
  return async (settings, { name }) => {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    return createOpenAICompatible({ ...settings, name: "compatible", includeUsage: true, transformRequestBody })(name);
  };
}

const openVertex: Opener = async (settings, { name, access, facts }) => {
  const { project, location = "global" } = access.cloud ?? {};
  // An API key names its own project.
  const scope = project ? `/projects/${project}/locations/${location}` : "";
  if (facts.maker !== "anthropic") {
    const baseURL = `${settings.baseURL}/v1beta1${scope}/publishers/google`;
    const { createVertex } = await import("@ai-sdk/google-vertex");
    return amending((fetch) => createVertex({ ...settings, baseURL, fetch })(name), settings.fetch, sendWholeSchemas);
  }
  const { createVertexAnthropic } = await import("@ai-sdk/google-vertex/anthropic");
  const baseURL = `${settings.baseURL}/v1${scope}/publishers/anthropic/models`;
  return createVertexAnthropic({ ...settings, baseURL, generateAuthToken: async () => settings.apiKey })(name);
};

/** Each package is loaded late, as most teams use one. */
const OPENERS: Record<Provider, Opener> = {
  anthropic: async (settings, { name }) => (await import("@ai-sdk/anthropic")).createAnthropic(settings)(name),
  openai: async (settings, { name }) => (await import("@ai-sdk/openai")).createOpenAI(settings).responses(name),
  async google(settings, { name }) {
    const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
    return amending(
      (fetch) => createGoogleGenerativeAI({ ...settings, fetch })(name),
      settings.fetch,
      sendWholeSchemas,
    );
  },
  async bedrock(settings, { name, facts }) {
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    return createAmazonBedrock(settings)(name, facts.maker === "anthropic" ? { modelFamily: "anthropic" } : {});
  },
  vertex: openVertex,
  azure: async (settings, { name }) => (await import("@ai-sdk/azure")).createAzure(settings).responses(name),
  async mistral(settings, { name }) {
    const { createMistral } = await import("@ai-sdk/mistral");
    return amending((fetch) => createMistral({ ...settings, fetch })(name), settings.fetch, sendCacheKey);
  },
  async deepseek(settings, { name }) {
    const { createDeepSeek } = await import("@ai-sdk/deepseek");
    return amending((fetch) => createDeepSeek({ ...settings, fetch })(name), settings.fetch, sendAllReasoning);
  },
  async openrouter(settings, { name }) {
    const { createOpenRouter } = await import("@openrouter/ai-sdk-provider");
    // It would print a warning on each turn as it leaves out Gemini's thoughts, which never have a signature.
    Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });
    return createOpenRouter({ ...settings, compatibility: "strict" }).chat(name);
  },
  ollama: compatible(renameReasoning),
  "llama-cpp": compatible(),
  vllm: compatible(),
  "openai-compatible": compatible(),
};

/** A client for the model's server, from the package of the provider `speaks`. `send` must add the credential. */
export function openClient(
  { access, facts }: { access: ModelEndpoint; facts: ModelFacts },
  speaks: Provider,
  send: typeof fetch,
): Promise<LanguageModelV3> {
  // An address and a key are always given, or the package would read this process's environment.
  const settings = { baseURL: apiRoot(access), apiKey: "replaced", fetch: send };
  return OPENERS[speaks](settings, { name: parseModelId(access.id).name, access, facts });
}
