import { MillwrightError } from "@/server/core/errors";
import { type CloudSettings, isSecretField, openServiceAccount } from "./cloud-settings";
import { type ModelId, normalModelId, parseModelId } from "./model-id";
import { PROVIDER_TABLE, PROVIDERS, type Provider } from "./providers";

/** A model, where it is called, and with what. */
export interface ModelEndpoint {
  /** `provider:name`, or `provider/label:name`. */
  id: string;
  apiKey?: string;
  baseUrl?: string;
  cloud?: CloudSettings;
  /** With no credential of its own, it may sign in as the machine that the worker runs on. */
  mayUseIdentity?: true;
}

export type Env = Record<string, string | undefined>;

/** Reads `PROVIDER` or `PROVIDER/LABEL`. */
export function parseConnection(text: string): Omit<ModelId, "name"> {
  const [, prefix, label] = /^([^/]*)(?:\/([a-z][a-z\d-]{0,31}))?$/.exec(text.trim().toLowerCase()) ?? [];
  const provider = PROVIDERS.find((known) => known === prefix);
  if (provider) return { provider, label, connection: label ? `${provider}/${label}` : provider };
  throw new MillwrightError(
    "invalid",
    `"${text.slice(0, 100)}" is not a connection. Write PROVIDER or PROVIDER/LABEL. A label starts with a letter, and has up to 32 letters, digits and dashes. The providers are ${PROVIDERS.join(", ")}.`,
  );
}

/** A labelled connection's variables end in its label: `OLLAMA_BASE_URL_GPU_BOX` for `ollama/gpu-box`. */
export function variableFor(id: string, variable: string): string {
  const { label } = parseModelId(id);
  return label ? `${variable}_${label.toUpperCase().replaceAll("-", "_")}` : variable;
}

/** The variables to name to a person who must set this model's key or address. */
export function variablesOf(id: string): { key: string; baseUrl: string } {
  const { keyVariables, addressVariable } = PROVIDER_TABLE[parseModelId(id).provider];
  return { key: variableFor(id, keyVariables[0] ?? ""), baseUrl: variableFor(id, addressVariable) };
}

export function accessFromEnv(id: string, env: Env): ModelEndpoint {
  const { keyVariables, addressVariable, cloudFields } = PROVIDER_TABLE[parseModelId(id).provider];
  const read = (variables: string[]): string | undefined =>
    variables.map((variable) => env[variableFor(id, variable)]?.trim()).find(Boolean);
  const cloud = cloudFields?.flatMap(({ name, variables }) => (read(variables) ? [[name, read(variables)]] : []));
  return {
    id: normalModelId(id),
    apiKey: read(keyVariables),
    baseUrl: read([addressVariable]),
    ...(cloud && { cloud: openServiceAccount(Object.fromEntries(cloud)), mayUseIdentity: true }),
  };
}

/** Google's and Azure's addresses for compatible clients hold a part of the version, or more than it. */
const VERSION_PATH = /(\/openai)?(\/v1(beta)?)?(\/openai)?$/;

/** Whose rules a model's requests follow. A known host behind `openai-compatible` gets its own. */
export function providerOf({ id, baseUrl = "" }: ModelEndpoint): Provider {
  const { provider } = parseModelId(id);
  const url = provider === "openai-compatible" && URL.parse(baseUrl);
  const known = url && PROVIDERS.find((each) => PROVIDER_TABLE[each].hosts?.test(url.hostname));
  if (!known) return provider;
  // The host may serve another API as well, such as Azure's `/models`, where the provider's own paths do not exist.
  const path = url.pathname.replace(/\/+$/, "");
  const isOtherApi = PROVIDER_TABLE[known].version && path !== "" && path.replace(VERSION_PATH, "") === path;
  return isOtherApi ? provider : known;
}

function vendorAddress(provider: Provider, { region, location = "global" }: CloudSettings = {}): string {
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
  return `${given.replace(VERSION_PATH, "")}${version}`;
}

/** Whether the address is one of the vendor's own. */
export function isAtVendor(access: ModelEndpoint): boolean {
  const root = apiRoot(access);
  const { hosts } = PROVIDER_TABLE[parseModelId(access.id).provider];
  if (root.startsWith("https://") && hosts?.test(URL.parse(root)?.host ?? "")) return true;
  return root !== "" && root === apiRoot({ ...access, baseUrl: undefined });
}

/** What a model's requests are signed with. An `account` is a cloud's own kind of credential, such as an access key. */
export type SignIn = "key" | "account" | "identity" | "none";

export function signInOf({ apiKey, cloud = {}, mayUseIdentity }: ModelEndpoint): SignIn {
  if (apiKey) return "key";
  if (Object.keys(cloud).some(isSecretField)) return "account";
  return mayUseIdentity ? "identity" : "none";
}

/** A provider's error may quote the key. A very short one is a placeholder, and would match ordinary words. */
export function withoutKey(text: string, { apiKey = "" }: ModelEndpoint): string {
  return apiKey.length >= 8 ? text.replaceAll(apiKey, "[key]") : text;
}

/** What to call this model's credential, and what a person should do when the provider refuses it. */
export function credentialAdvice(access: ModelEndpoint): { what: string; fix: string } {
  const { account } = PROVIDER_TABLE[parseModelId(access.id).provider];
  const signIn = signInOf(access);
  const enterKey = `a valid key in Settings or set ${variablesOf(access.id).key}`;
  if (signIn === "identity") {
    return { what: "worker's own identity", fix: `Let it call the model, or enter ${enterKey}` };
  }
  if (signIn === "account" && account) {
    return { what: account.title, fix: "Check that it is still valid, and that it may call the model" };
  }
  return { what: "key", fix: `Enter ${enterKey}` };
}

function cloudProblem(access: ModelEndpoint): string | null {
  const { id } = access;
  const cloud = openServiceAccount(access.cloud ?? {});
  const { provider } = parseModelId(id);
  const { cloudFields, account } = PROVIDER_TABLE[provider];
  if (!cloudFields) return null;
  const signIn = signInOf(access);
  const needed = [
    provider === "bedrock" && (signIn !== "key" || !access.baseUrl) && "region",
    provider === "vertex" && signIn !== "key" && !cloud.serviceAccount && "project",
    ...(signIn === "account" && provider !== "vertex" ? (account?.fields ?? []) : []),
  ];
  for (const { name, title, variables, shape, example } of cloudFields) {
    const [value, variable] = [cloud[name], variableFor(id, variables[0] ?? "")];
    const field = `${title.charAt(0).toLowerCase()}${title.slice(1)}`;
    const fix = `in Settings or ${variable}.`;
    if (!value && needed.includes(name)) return `${id} has no ${field}. Enter one in Settings or set ${variable}.`;
    if (!value) continue;
    if (name === "serviceAccount") {
      return `The service account of ${id} cannot be read. Put the whole JSON file of its key, with client_email and private_key, ${fix}`;
    }
    if (shape && !shape.test(value)) return `The ${field} of ${id} must look like ${example}. Correct it ${fix}`;
    if (/[^!-~]/.test(value)) return `The ${field} of ${id} holds a stray character. Enter it again ${fix}`;
  }
  if (signIn !== "none" || !apiRoot(access)) return null;
  return `${id} has no credential for ${access.baseUrl}. Enter one in Settings. The worker's own identity goes only to the vendor, or to the address in ${variablesOf(id).baseUrl}.`;
}

/** Why this model cannot be called at all, with the fix. */
export function accessProblem(access: ModelEndpoint): string | null {
  const { id, apiKey, baseUrl } = access;
  const { provider } = parseModelId(id);
  const names = variablesOf(id);
  const inCloud = cloudProblem(access);
  if (inCloud) return inCloud;
  if (!apiRoot(access)) return `${id} has no server address. Enter one in Settings or set ${names.baseUrl}.`;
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
