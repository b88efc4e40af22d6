import { deleteSecret, getSecret, putSecret } from "@/server/platform/secrets/store";

/** For reaching a project's origin. Undefined leaves a credential as it is, and null or "" removes it. */
export interface CredentialChange {
  token?: string | null;
  sshKey?: string | null;
}

const PARTS = ["token", "sshKey"] as const;

export async function readCredentials(projectId: string): Promise<{ token?: string; sshKey?: string }> {
  const [token, sshKey] = await Promise.all(PARTS.map((part) => getSecret(`project.${projectId}.${part}`)));
  return { token: token ?? undefined, sshKey: sshKey ?? undefined };
}

export async function saveCredentials(projectId: string, change: CredentialChange): Promise<void> {
  for (const part of PARTS) {
    const value = change[part];
    const name = `project.${projectId}.${part}`;
    if (value !== undefined) await (value ? putSecret(name, value) : deleteSecret(name));
  }
}
