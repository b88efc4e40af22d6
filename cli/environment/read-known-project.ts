import { messageOf } from "@/server/core/errors";
import { findProject } from "@/server/projects/read-project";
import type { SandboxAccess } from "@/workers/gates/check-repository";
import type { Repository } from "@/workers/git/repository";
import { projectEnvironment } from "@/workers/jobs/context/project-environment";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { reachDatabase, withDatabase } from "../instance/open-database";

const UNDEFINED_TABLE = "42P01";

export interface Checked {
  repository: Repository;
  sandbox?: SandboxAccess;
}

/** The project's credentials and environment, where this machine's instance knows the origin. */
export function readKnownProject(origin: string): Promise<Checked | null> {
  // Never migrated here: in a developer's shell, DATABASE_URL may well name their own app's database.
  return withDatabase(reachDatabase(), async () => {
    const project = await findProject(origin);
    if (!project) return null;
    const sandbox = await projectEnvironment(project.id, project.settings);
    const repository = await projectRepository(project.id);
    console.error(`Using the environment of the project "${project.name}".`);
    return { repository, sandbox };
  }).catch((error) => {
    if (error.code !== UNDEFINED_TABLE)
      console.error(`Warning: going on without a project's environment, which could not be read: ${messageOf(error)}`);
    return null;
  });
}
