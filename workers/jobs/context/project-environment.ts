import type { Environment } from "@/server/core/settings/environment";
import type { ProjectSettings } from "@/server/core/settings/project-settings";
import { passwordKey, secretKeysOf, variableKey } from "@/server/environments/environment-secrets";
import { getSecrets } from "@/server/platform/secrets/store";
import { readProject } from "@/server/projects/read-project";
import type { SandboxAccess } from "@/workers/gates/check-repository";
import { openRepository } from "@/workers/git/open-repository";
import type { Repository } from "@/workers/git/repository";
import { projectRepository } from "./project-repository";

async function repositoryOf({ projectId, origin, commit }: Environment["references"][number]): Promise<Repository> {
  const cached = await openRepository({ origin });
  return (await cached.has(commit)) ? cached : projectRepository(projectId, [commit]);
}

/** What an admin has given every sandbox of a project, in `policy` or else in its settings as they are now. */
export async function projectEnvironment(projectId: string, policy?: ProjectSettings): Promise<SandboxAccess> {
  const { allowedHosts, environment } = policy ?? (await readProject(projectId)).settings;
  const [values, references] = await Promise.all([
    getSecrets(secretKeysOf(projectId, { ...environment, mcpServers: [] })),
    Promise.all(environment.references.map(async (each) => ({ ...each, repository: await repositoryOf(each) }))),
  ]);
  // A value is missing only if it was removed a moment ago.
  const variables = environment.secrets.map((name) => [name, values.get(variableKey(projectId, name))]);
  return {
    allowedHosts,
    references,
    secrets: Object.fromEntries(variables.filter(([, value]) => value)),
    registries: environment.registries.map((each) => ({
      ...each,
      password: values.get(passwordKey(projectId, each)) ?? "",
    })),
  };
}
