import { findProvider } from "@pydantic/genai-prices";
import type { Provider } from "./providers";

/** Bedrock writes `[REGION.]MAKER.MODEL`, alone or at the end of an ARN. */
const BEDROCK_MAKER = /(?:^|\/)(?:[a-z-]+\.)?([a-z][a-z\d]*)\.[a-z][^/]*$/;

/** Who made a model, as far as can be told with no list, on the providers that serve several makers. */
export function makerOf(provider: Provider, name: string): string | undefined {
  if (provider === "bedrock") return BEDROCK_MAKER.exec(name)?.[1];
  if (provider === "openrouter") return /^~?([^@/]+)\//.exec(name)?.[1]?.toLowerCase();
  if (provider !== "vertex") return undefined;
  // Vertex's names hold no maker. The price list knows each maker's way of naming, also for models that it lacks.
  return findProvider({ modelId: name })?.id === "anthropic" ? "anthropic" : "google";
}
