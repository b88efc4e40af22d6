import type { McpServer } from "@/server/core/outside/outside-settings";
import { type Environment, type PrivateRegistry, registryId } from "@/server/core/settings/environment";
import { deleteSecret } from "@/server/platform/secrets/store";

export function variableKey(projectId: string, name: string): string {
  return `project.${projectId}.variable.${name}`;
}

/** With the URL, so that a password is never sent to another address than the one it was given for. */
export function passwordKey(projectId: string, registry: PrivateRegistry): string {
  return `project.${projectId}.registry.${registryId(registry)}.${registry.url}`;
}

/** With the URL, for the same reason. */
export function credentialKey(projectId: string, { name, url }: McpServer): string {
  return `project.${projectId}.mcp.${name}.${url}`;
}

/** The names under which the environment's values are stored. */
export function secretKeysOf(projectId: string, { secrets, registries, mcpServers = [] }: Environment): string[] {
  return [
    ...secrets.map((name) => variableKey(projectId, name)),
    ...registries.map((each) => passwordKey(projectId, each)),
    ...mcpServers.filter(({ hasCredential }) => hasCredential).map((each) => credentialKey(projectId, each)),
  ];
}

export async function deleteUnusedSecrets(projectId: string, before: Environment, after: Environment): Promise<void> {
  const kept = secretKeysOf(projectId, after);
  for (const key of secretKeysOf(projectId, before)) if (!kept.includes(key)) await deleteSecret(key);
}
