import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { apiRoot, type Provider, parseModelId } from "@/server/core/models/model-id";
import { contextWindow } from "@/server/core/models/price";
import type { ModelAccess } from "../agent-host";
import { noticeOllama } from "./ollama-window";
import { patientFetch } from "./patient-fetch";

const UNKNOWN_WINDOW = 128_000;

export interface Model {
  access: ModelAccess;
  client: LanguageModelV3;
  providerOptions: SharedV3ProviderOptions;
  window: number;
  maxOutputTokens: number;
  seesImages: boolean;
}

/** A client for the model's server, in the protocol of the provider `speaks`. */
export async function openClient(options: {
  access: ModelAccess;
  speaks: Provider;
  fetch: typeof fetch;
}): Promise<LanguageModelV3> {
  const { access, speaks, fetch } = options;
  const { name } = parseModelId(access.id);
  // The address and the key are always given, or the SDK would read this process's environment.
  const settings = { baseURL: apiRoot(access), apiKey: access.apiKey ?? "", fetch };
  if (speaks === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(settings)(name);
  if (speaks === "openai") return (await import("@ai-sdk/openai")).createOpenAI(settings).responses(name);
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({
    ...settings,
    name: "compatible",
    includeUsage: true,
    metadataExtractor: noticeOllama,
  })(name);
}

export function limitsOf(access: ModelAccess): { window: number; maxOutputTokens: number } {
  const { provider, name } = parseModelId(access.id);
  const window = access.contextTokens ?? contextWindow(access.id, access.baseUrl) ?? UNKNOWN_WINDOW;
  // Some servers refuse a request that allows more output than the model can give.
  const most = provider === "openai-compatible" ? 8_192 : name.startsWith("gpt-4o") ? 16_384 : 32_000;
  return { window, maxOutputTokens: Math.min(access.outputTokens ?? most, Math.floor(window / 4)) };
}

export async function openModel(access: ModelAccess): Promise<Model> {
  const { provider } = parseModelId(access.id);
  return {
    access,
    client: await openClient({ access, speaks: provider, fetch: patientFetch }),
    // The log is the only store, so reasoning comes back encrypted and is sent again from there.
    providerOptions: provider === "openai" ? { openai: { store: false } } : {},
    ...limitsOf(access),
    seesImages: access.seesImages ?? provider !== "openai-compatible",
  };
}
