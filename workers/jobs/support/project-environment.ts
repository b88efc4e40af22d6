import type { ProjectSettings } from "@/server/core/project-settings";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace";

/** What an admin has given every sandbox of a project. */
export async function projectEnvironment(
  _projectId: string,
  policy: ProjectSettings,
): Promise<Partial<WorkspaceOptions>> {
  return { allowedHosts: policy.allowedHosts };
}
