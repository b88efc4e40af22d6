import type { Provider } from "@/server/core/models/providers";
import type { ImitatedProvider } from "../provider-server";
import { lenient } from "./lenient";
import { OPENAI_FAMILY } from "./openai-family";

export const IMITATED: Record<Provider, ImitatedProvider> = {
  anthropic: lenient("anthropic"),
  google: lenient("google"),
  bedrock: lenient("amazon"),
  vertex: lenient("google"),
  ...OPENAI_FAMILY,
};
