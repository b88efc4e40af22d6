import { openServiceAccount } from "./cloud-settings";
import { accessFromEnv, type Env, parseConnection } from "./endpoint";
import { PROVIDER_TABLE, PROVIDERS, type ProviderRow } from "./providers";

/** Which connection each variable of these is for, with or without a label. */
function connectionsByVariable(variablesIn: (row: ProviderRow) => string[]): (name: string) => string | undefined {
  const providers = new Map(PROVIDERS.flatMap((each) => variablesIn(PROVIDER_TABLE[each]).map((name) => [name, each])));
  // By a common habit, a variable that ends in _FILE holds a path.
  const pattern = new RegExp(`^(${[...providers.keys()].join("|")})(?:_(?!FILE$)([A-Z][A-Z\\d_]{0,31}))?$`);
  return (name) => {
    const [, variable = "", label] = pattern.exec(name) ?? [];
    const provider = providers.get(variable);
    return label ? `${provider}/${label.toLowerCase().replaceAll("_", "-")}` : provider;
  };
}

const byKeyOrAddress = connectionsByVariable(({ keyVariables, addressVariable }) => [...keyVariables, addressVariable]);
const bySecret = connectionsByVariable(({ keyVariables, cloudFields = [] }) => [
  ...keyVariables,
  ...cloudFields.flatMap(({ variables, isSecret }) => (isSecret ? variables : [])),
]);

/** Whether a connection's variables can only be meant for calling its models, at an address that is clear. */
function isMeantForModels(connection: string, env: Env): boolean {
  const { provider, label } = parseConnection(connection);
  // Many of Google's other services read GOOGLE_API_KEY.
  const { apiKey, baseUrl } = accessFromEnv(`${connection}:any`, { ...env, GOOGLE_API_KEY: undefined });
  // Without its address, a local server would have to be looked for.
  if (PROVIDER_TABLE[provider].credential === "optional key") return Boolean(baseUrl);
  // A variable such as OPENAI_API_KEY_GATEWAY reads as a label, but may hold a key that the vendor must not get.
  const needsAddress = label !== undefined || provider === "azure";
  return Boolean(apiKey && (baseUrl || !needsAddress));
}

/** The connections that the environment makes by itself, in the table's order. They are listed and picked from unasked. */
export function connectionsInEnv(env: Env): string[] {
  const named = new Set(Object.keys(env).flatMap((name) => byKeyOrAddress(name) ?? []));
  const meant = [...named].filter((connection) => isMeantForModels(connection, env)).sort();
  return PROVIDERS.flatMap((provider) => meant.filter((each) => parseConnection(each).provider === provider));
}

/** Every provider's credential in the environment, used or not. */
export function credentialsInEnv(env: Env): string[] {
  const values = Object.keys(env).flatMap((name) => (bySecret(name) && env[name]?.trim()) || []);
  return values.map((value) => openServiceAccount({ serviceAccount: value }).privateKey ?? value);
}
