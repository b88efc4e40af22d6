import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Image } from "@/server/core/agents/turn";
import { apiRoot, type Provider, parseModelId } from "@/server/core/models/model-id";
import { contextWindow } from "@/server/core/models/price";
import type { ModelAccess } from "../agent-host";
import { patientFetch } from "./patient-fetch";

const UNKNOWN_WINDOW = 128_000;

export interface Model {
  access: ModelAccess;
  client: LanguageModelV3;
  /** It shrinks when the server turns out to have a smaller one. */
  window: number;
  /** Images that were in a request which its server refused. They are not sent again. */
  refusedImages: Set<Image | string>;
}

/** A client for the model's server, in the protocol of the provider `speaks`. */
export async function openClient(access: ModelAccess, speaks: Provider, send: typeof fetch): Promise<LanguageModelV3> {
  const { name } = parseModelId(access.id);
  // The address and the key are always given, or the SDK would read this process's environment.
  const settings = { baseURL: apiRoot(access), apiKey: access.apiKey ?? "", fetch: send };
  if (speaks === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(settings)(name);
  if (speaks === "openai") return (await import("@ai-sdk/openai")).createOpenAI(settings).responses(name);
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ ...settings, name: "compatible", includeUsage: true })(name);
}

/** The most tokens that one reply may have. */
export function outputLimit({ access, window }: Model): number {
  const { provider, name } = parseModelId(access.id);
  // Some servers refuse a request that allows more output than the model can give.
  const most = provider === "openai-compatible" ? 8_192 : name.startsWith("gpt-4o") ? 16_384 : 32_000;
  return Math.min(access.outputTokens ?? most, Math.floor(window / 4));
}

export async function openModel(access: ModelAccess): Promise<Model> {
  const { provider } = parseModelId(access.id);
  return {
    access,
    client: await openClient(access, provider, patientFetch),
    window: access.contextTokens ?? contextWindow(access.id, access.baseUrl) ?? UNKNOWN_WINDOW,
    refusedImages: new Set(),
  };
}
