import { messageOf } from "@/server/core/errors";
import { findProject } from "@/server/projects/read-project";
import { type CheckOptions, readHead } from "@/workers/gates/check-repository";
import { projectEnvironment } from "@/workers/jobs/context/project-environment";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { readProjectSettings } from "@/workers/jobs/planning/project-settings";
import { reachDatabase, withDatabase } from "../instance/open-database";

const UNDEFINED_TABLE = "42P01";

export type Checked = Pick<CheckOptions, "repository" | "sandbox" | "head">;

/** The project's credentials and environment, where this machine's instance knows the origin. */
export function readKnownProject(origin: string): Promise<Checked | null> {
  // Never migrated here: in a developer's shell, DATABASE_URL may well name their own app's database.
  return withDatabase(reachDatabase(), async () => {
    const project = await findProject(origin);
    if (!project) return null;
    const sandbox = await projectEnvironment(project.id, project.settings);
    const repository = await projectRepository(project.id);
    console.error(`Using the environment of the project "${project.name}".`);
    // The database is closed before the check begins, so what the project has kept is read now.
    const head = readHead(repository, (at) => readProjectSettings({ projectId: project.id, ...at }));
    await Promise.allSettled([head]);
    return { repository, sandbox, head };
  }).catch((error) => {
    if (error.code !== UNDEFINED_TABLE)
      console.error(`Warning: going on without a project's environment, which could not be read: ${messageOf(error)}`);
    return null;
  });
}
