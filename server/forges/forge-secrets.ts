import { deleteSecret, getSecret, putSecret } from "@/server/platform/secrets/store";

/** `token` is the one that git uses too. `runToken` came from `millwright run`, and never displaces it. */
const NAMES = ["token", "runToken", "appKey", "webhookSecret"] as const;

export type ForgeSecrets = Record<(typeof NAMES)[number], string | null>;

export const NO_SECRETS: ForgeSecrets = { token: null, runToken: null, appKey: null, webhookSecret: null };

export async function readForgeSecrets(projectId: string): Promise<ForgeSecrets> {
  const found = await Promise.all(NAMES.map(async (name) => [name, await getSecret(`project.${projectId}.${name}`)]));
  return Object.fromEntries(found);
}

/** Undefined leaves a secret as it is, and null removes it. */
export async function saveForgeSecrets(projectId: string, change: Partial<ForgeSecrets>): Promise<void> {
  for (const name of NAMES) {
    const value = change[name];
    const key = `project.${projectId}.${name}`;
    if (value !== undefined) await (value ? putSecret(key, value) : deleteSecret(key));
  }
}
