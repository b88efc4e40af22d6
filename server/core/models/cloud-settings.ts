import { PROVIDER_TABLE } from "./providers";

/** By the names of a provider's cloud fields. A service account is here as `clientEmail`, `privateKey` and `privateKeyId`. */
export type CloudSettings = Record<string, string>;

export const SECRET_FIELDS: string[] = [
  "privateKey",
  ...Object.values(PROVIDER_TABLE).flatMap(({ cloudFields = [] }) =>
    cloudFields.flatMap(({ name, isSecret }) => (isSecret ? name : [])),
  ),
];

export function isSecretField(name: string): boolean {
  return SECRET_FIELDS.includes(name);
}

export function splitSecrets(cloud: CloudSettings = {}): { plain: CloudSettings; secret: CloudSettings } {
  const those = (areSecret: boolean): CloudSettings =>
    Object.fromEntries(Object.entries(cloud).filter(([name]) => isSecretField(name) === areSecret));
  return { plain: those(false), secret: those(true) };
}

function parseObject(json: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(json.trim()));
  } catch {
    return {};
  }
}

/**
 * Replaces `serviceAccount` with the few values that signing in needs. One that cannot be read stays as it is.
 * Nothing else of the file is kept, since Google's credential files can name files to read, programs to run and
 * addresses to call.
 */
export function openServiceAccount(cloud: CloudSettings): CloudSettings {
  const { serviceAccount = "", ...rest } = cloud;
  if (!serviceAccount.includes("private_key")) return cloud;
  const { client_email: clientEmail, private_key: privateKey, ...file } = parseObject(serviceAccount);
  if (typeof clientEmail !== "string" || !/^[!-~]{1,200}@[\w.-]{1,200}$/.test(clientEmail)) return cloud;
  if (typeof privateKey !== "string" || !privateKey.includes("PRIVATE KEY-----")) return cloud;
  const named = Object.entries({ project: file.project_id, privateKeyId: file.private_key_id });
  const names = named.filter((entry): entry is [string, string] => typeof entry[1] === "string");
  return { ...Object.fromEntries(names), ...rest, clientEmail, privateKey };
}
