import { deleteSecret, getSecrets, putSecret } from "@/server/platform/secrets/store";

/** Git and the forge share `token`. `runToken` came from `millwright run`, and never displaces it. */
const NAMES = ["token", "sshKey", "runToken", "appKey", "webhookSecret"] as const;
type SecretName = (typeof NAMES)[number];

/** Undefined leaves a secret as it is, and null or "" removes it. */
export type SecretsChange = Partial<Record<SecretName, string | null>>;

function keyOf(projectId: string, name: SecretName): string {
  return `project.${projectId}.${name}`;
}

/** Only those that are named are opened, so one that was sealed with a lost key spoils no other. */
export async function readProjectSecrets<Name extends SecretName>(
  projectId: string,
  names: Name[],
): Promise<Partial<Record<Name, string>>> {
  const found = await getSecrets(names.map((name) => keyOf(projectId, name)));
  return Object.fromEntries(names.map((name) => [name, found.get(keyOf(projectId, name))])) as Record<Name, string>;
}

/** What git reaches the project's origin with. */
export function readCredentials(projectId: string): Promise<{ token?: string; sshKey?: string }> {
  return readProjectSecrets(projectId, ["token", "sshKey"]);
}

export async function saveProjectSecrets(projectId: string, change: SecretsChange): Promise<void> {
  for (const name of NAMES) {
    const [key, value] = [keyOf(projectId, name), change[name]];
    if (value !== undefined) await (value ? putSecret(key, value) : deleteSecret(key));
  }
}

export async function deleteProjectSecrets(projectId: string): Promise<void> {
  for (const name of NAMES) await deleteSecret(keyOf(projectId, name));
}
