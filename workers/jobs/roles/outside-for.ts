import { isDeepStrictEqual } from "node:util";
import type { McpServer } from "@/server/core/outside/outside-settings";
import { event } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import { credentialKey } from "@/server/environments/environment-secrets";
import { getSecret } from "@/server/platform/secrets/store";
import type { Outside, ServerAccess } from "@/workers/agent/outside/outside";
import type { Job } from "@/workers/runtime/leased-job";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";

/** The servers with their credentials, and `workspace` with what their commands need. */
export async function prepareServers(
  projectId: string,
  chosen: McpServer[],
  workspace: WorkspaceOptions,
): Promise<{ servers: ServerAccess[]; workspace: WorkspaceOptions }> {
  const servers: ServerAccess[] = await Promise.all(
    chosen.map(async (server) => ({
      ...server,
      credential: (server.hasCredential && (await getSecret(credentialKey(projectId, server)))) || undefined,
    })),
  );
  const optionalPrograms = servers.flatMap((server) => {
    const onFailure = (reason: string): void => void Object.assign(server, { installFailure: reason });
    return server.install ? { command: server.install, onFailure } : [];
  });
  const needsDependencies = servers.some(({ command, install }) => command && !install);
  return { servers, workspace: { ...workspace, optionalPrograms, ...(needsDependencies && { dependencies: true }) } };
}

/** What the project's settings let a role of this run reach, if anything. */
export async function outsideFor(
  job: Job,
  role: string,
  given: WorkspaceOptions,
): Promise<{ outside?: Outside; workspace: WorkspaceOptions }> {
  const { mcpServers = [], docsHosts = [] } = job.run.policy.environment;
  const chosen = mcpServers.filter(({ roles }) => roles.some((each) => each === role));
  if (chosen.length === 0 && docsHosts.length === 0) return { workspace: given };
  const { servers, workspace } = await prepareServers(job.run.projectId, chosen, given);
  const onUse: Outside["onUse"] = async ({ name, url }, how) => {
    const use = { role, server: name, origin: url ? new URL(url).origin : null, how };
    const isNews = ({ mcpUses = [] }: Run): boolean => !mcpUses.some((each) => isDeepStrictEqual({ ...each }, use));
    if (isNews(job.latest())) await job.record((now) => (isNews(now) ? [event("mcp.used", use)] : []));
  };
  return { workspace, outside: { servers, docsHosts, secrets: Object.values(given.secrets ?? {}), onUse } };
}
