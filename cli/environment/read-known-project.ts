import { existsSync } from "node:fs";
import { join } from "node:path";
import { homeDir } from "@/server/platform/paths";
import type { SandboxAccess } from "@/workers/gates/check-repository";
import type { Repository } from "@/workers/git/repository";
import { describeError } from "../describe-error";

const UNDEFINED_TABLE = "42P01";

export interface Checked {
  repository: Repository;
  sandbox?: SandboxAccess;
}

async function lookUp(origin: string): Promise<Checked | null> {
  const [{ reachDatabase, withDatabase }, { findProject }, { projectEnvironment }, { projectRepository }] =
    await Promise.all([
      import("../instance/open-database"),
      import("@/server/projects/read-project"),
      import("@/workers/jobs/context/project-environment"),
      import("@/workers/jobs/context/project-repository"),
    ]);
  // Never migrated here: in a developer's shell, DATABASE_URL may well name their own app's database.
  return withDatabase(reachDatabase(), async () => {
    const project = await findProject(origin);
    if (!project) return null;
    const sandbox = await projectEnvironment(project.id, project.settings);
    const repository = await projectRepository(project.id);
    console.error(`Using the environment of the project "${project.name}".`);
    return { repository, sandbox };
  });
}

/** The project's credentials and environment, where this machine has an instance that knows the origin. It makes none. */
export async function readKnownProject(origin: string): Promise<Checked | null> {
  if (!process.env.DATABASE_URL && !existsSync(join(homeDir(), "postgres/data/PG_VERSION"))) return null;
  return lookUp(origin).catch((error) => {
    if (error.code === UNDEFINED_TABLE) return null;
    console.error(
      `Warning: going on without a project's environment, which could not be read: ${describeError(error)}`,
    );
    return null;
  });
}
