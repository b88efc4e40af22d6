import type { Provider } from "@/server/core/models/providers";
import type { ImitatedProvider } from "../provider-server";
import { anthropic } from "./anthropic";
import { bedrock } from "./bedrock";
import { google } from "./google";
import { OPENAI_FAMILY } from "./openai-family";
import { vertex } from "./vertex";

export const IMITATED: Record<Provider, ImitatedProvider> = {
  anthropic,
  google,
  bedrock,
  vertex,
  ...OPENAI_FAMILY,
};
