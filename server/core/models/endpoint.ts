import { normalModelId, parseModelId } from "./model-id";
import { PROVIDER_TABLE, PROVIDERS, type Provider } from "./providers";

/** A model, where it is called, and with what. */
export interface ModelEndpoint {
  /** `provider:name`, or `provider/label:name`. */
  id: string;
  apiKey?: string;
  baseUrl?: string;
  /** By the names of the provider's cloud fields. */
  cloud?: Record<string, string>;
}

/** A labelled connection's variables end in its label: `OLLAMA_BASE_URL_GPU_BOX` for `ollama/gpu-box`. */
function variableFor(id: string, variable: string): string {
  const { label } = parseModelId(id);
  return label ? `${variable}_${label.toUpperCase().replaceAll("-", "_")}` : variable;
}

/** The variables to name to a person who must set this model's key or address. */
export function variablesOf(id: string): { key: string; baseUrl: string } {
  const { keyVariables, addressVariable } = PROVIDER_TABLE[parseModelId(id).provider];
  return { key: variableFor(id, keyVariables[0] ?? ""), baseUrl: variableFor(id, addressVariable) };
}

export function accessFromEnv(id: string, env: Record<string, string | undefined>): ModelEndpoint {
  const { keyVariables, addressVariable, cloudFields } = PROVIDER_TABLE[parseModelId(id).provider];
  const read = (variables: string[]): string | undefined =>
    variables.map((variable) => env[variableFor(id, variable)]?.trim()).find(Boolean);
  const cloud = cloudFields?.flatMap(({ name, variables }) => (read(variables) ? [[name, read(variables)]] : []));
  return {
    id: normalModelId(id),
    apiKey: read(keyVariables),
    baseUrl: read([addressVariable]),
    cloud: cloud && Object.fromEntries(cloud),
  };
}

/** Whose rules a model's requests follow. A known host behind `openai-compatible` gets its own. */
export function providerOf({ id, baseUrl = "" }: ModelEndpoint): Provider {
  const { provider } = parseModelId(id);
  const host = provider === "openai-compatible" && URL.parse(baseUrl)?.hostname;
  return (host && PROVIDERS.find((known) => PROVIDER_TABLE[known].hosts?.test(host))) || provider;
}

function vendorAddress(provider: Provider, { region, location = "global" }: Record<string, string> = {}): string {
  if (provider === "bedrock") return region ? `https://bedrock-runtime.${region}.amazonaws.com` : "";
  if (provider !== "vertex") return PROVIDER_TABLE[provider].address ?? "";
  if (location === "global") return "https://aiplatform.googleapis.com";
  const isRegion = location.includes("-");
  return isRegion
    ? `https://${location}-aiplatform.googleapis.com`
    : `https://aiplatform.${location}.rep.googleapis.com`;
}

/** The address that the API's own paths follow, such as `/messages`. Empty where nothing says where it is. */
export function apiRoot(access: ModelEndpoint): string {
  const provider = providerOf(access);
  const { version = "" } = PROVIDER_TABLE[provider];
  const given = (access.baseUrl ?? vendorAddress(provider, access.cloud)).replace(/\/+$/, "");
  if (!given || !version) return given;
  // Google's and Azure's addresses for compatible clients hold a part of the version, or more than it.
  return `${given.replace(/(\/openai)?(\/v1(beta)?)?(\/openai)?$/, "")}${version}`;
}

/** Why this model cannot be called at all, with the fix. */
export function accessProblem(access: ModelEndpoint): string | null {
  const { id, apiKey, baseUrl } = access;
  const { provider } = parseModelId(id);
  const names = variablesOf(id);
  if (!apiRoot(access)) {
    if (provider === "bedrock") return `${id} has no region. Enter one in Settings or set AWS_REGION.`;
    return `${id} has no server address. Enter one in Settings or set ${names.baseUrl}.`;
  }
  if (PROVIDER_TABLE[provider].credential === "key" && !apiKey) {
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
