import { MillwrightError } from "@/server/core/errors";

export const PROVIDERS = ["anthropic", "openai", "openai-compatible"] as const;
export type Provider = (typeof PROVIDERS)[number];

export const PROVIDER_VARIABLES: Record<Provider, { key: string; baseUrl: string }> = {
  anthropic: { key: "ANTHROPIC_API_KEY", baseUrl: "ANTHROPIC_BASE_URL" },
  openai: { key: "OPENAI_API_KEY", baseUrl: "OPENAI_BASE_URL" },
  "openai-compatible": { key: "OPENAI_COMPATIBLE_API_KEY", baseUrl: "OPENAI_COMPATIBLE_BASE_URL" },
};

export interface ModelEndpoint {
  /** `provider:name`. */
  id: string;
  apiKey?: string;
  baseUrl?: string;
}

/** The name may hold colons, as Ollama's do. */
export function parseModelId(id: string): { provider: Provider; name: string } {
  const [, prefix, name] = /^([^:\s]+):\s*(\S.{0,299})$/.exec(id.trim()) ?? [];
  const provider = PROVIDERS.find((known) => known === prefix?.toLowerCase());
  if (!provider || !name) {
    throw new MillwrightError(
      "invalid",
      `"${id.slice(0, 100)}" is not a model. Write anthropic:NAME, openai:NAME or openai-compatible:NAME.`,
    );
  }
  return { provider, name };
}

/** The one spelling under which a model is stored and compared. */
export function normalModelId(id: string): string {
  const { provider, name } = parseModelId(id);
  return `${provider}:${name}`;
}

export function accessFromEnv(id: string, env: Record<string, string | undefined>): ModelEndpoint {
  const { key, baseUrl } = PROVIDER_VARIABLES[parseModelId(id).provider];
  return { id: normalModelId(id), apiKey: env[key]?.trim() || undefined, baseUrl: env[baseUrl]?.trim() || undefined };
}

/** Why this model cannot be called at all, with the fix. */
export function accessProblem({ id, apiKey, baseUrl }: ModelEndpoint): string | null {
  const { provider } = parseModelId(id);
  const names = PROVIDER_VARIABLES[provider];
  if (provider === "openai-compatible" && !baseUrl) {
    return `${id} has no server address. Enter one in Settings or set ${names.baseUrl}, such as http://localhost:11434/v1.`;
  }
  if (provider !== "openai-compatible" && !apiKey) {
    return `${id} has no API key. Enter one in Settings or set ${names.key}.`;
  }
  if (baseUrl && !(/^https?:\/\/[^/@]+(\/|$)/i.test(baseUrl) && URL.canParse(baseUrl))) {
    return `The address of ${id} must be an http:// or https:// URL with no password in it. Correct it in Settings or ${names.baseUrl}.`;
  }
  if (apiKey?.startsWith("sk-ant-oat")) {
    return `${id} was given a Claude subscription token, which is for Anthropic's own applications. Enter an API key in Settings or ${names.key}.`;
  }
  if (apiKey && /[^ -~]/.test(apiKey)) {
    return `The API key of ${id} holds a line break or another stray character. Enter it again in Settings or ${names.key}.`;
  }
  return null;
}

/** The address that `/messages`, `/responses` or `/chat/completions` follows. Anthropic's base URL has no `/v1`. */
export function apiRoot({ id, baseUrl }: ModelEndpoint): string {
  const base = baseUrl?.replace(/\/+$/, "");
  if (parseModelId(id).provider !== "anthropic") return base ?? "https://api.openai.com/v1";
  return `${base?.replace(/\/v1$/, "") ?? "https://api.anthropic.com"}/v1`;
}
