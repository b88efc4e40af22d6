import type { CatalogueOption } from "@/demo/scripted-model/catalogue";
import { PROVIDERS, type Provider } from "@/server/core/models/providers";

export interface ServedModel {
  title: string;
  provider: Provider;
  /** The usual model, then the stronger one. */
  names: [string, string];
  choice: { name: string; claude?: boolean; identity?: boolean };
  catalogue: CatalogueOption;
  /** Whether its server caches a long conversation, and says so. */
  caches: boolean;
}

const COUNT_NO_HITS = ["ollama", "openai-compatible"];

function served(provider: Provider, { maker = "", prefix = "", thinking = "effort", identity = false } = {}) {
  const names = [`${prefix}scripted`, `${prefix}scripted-strong`];
  const catalogue = { [provider]: names.map((name) => ({ name, window: 128_000, thinking, ...(maker && { maker }) })) };
  return {
    title: [provider, maker, thinking === "budget" && "with a thinking budget"].filter(Boolean).join(" "),
    provider,
    names,
    choice: { name: names[0], claude: maker === "anthropic", identity },
    catalogue,
    caches: !COUNT_NO_HITS.includes(provider) && maker !== "amazon",
  } as ServedModel;
}

/** Each provider, and each maker whose rules differ behind one. */
export const SERVED_MODELS: ServedModel[] = [
  ...PROVIDERS.filter((name) => !["bedrock", "vertex", "openrouter"].includes(name)).map((name) => served(name)),
  served("anthropic", { thinking: "budget" }),
  served("bedrock", { maker: "anthropic", prefix: "us.anthropic.", identity: true }),
  served("bedrock", { maker: "amazon", prefix: "amazon." }),
  served("vertex", { maker: "anthropic", prefix: "claude-", identity: true }),
  served("vertex", { maker: "google" }),
  served("openrouter", { maker: "anthropic", prefix: "anthropic/" }),
  served("openrouter", { maker: "google", prefix: "google/" }),
];
