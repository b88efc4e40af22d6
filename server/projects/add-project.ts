import { MillwrightError } from "@/server/core/errors";
import { parseOrigin } from "@/server/core/settings/origin";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import type { Actor } from "@/server/core/team/actor";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import { deleteProjectSecrets, type SecretsChange, saveProjectSecrets } from "./project-secrets";
import { findProject, type Project, readProject } from "./read-project";
import { recordProject } from "./record-project";

interface NewProject extends SecretsChange {
  actor: Actor;
  origin: string;
  name?: string;
  /** For a command that goes on to file a brief: a known origin is no error, and a new one must be ready for a run. */
  forRun?: boolean;
  /** False where the credentials only serve to reach the origin now, and are not to become the project's. */
  keepCredentials?: boolean;
}

export function recordNewProject({
  actor,
  ...named
}: Pick<Project, "id" | "origin" | "name"> & { actor: Actor }): Promise<Project> {
  const project = { ...named, settings: projectSettingsSchema.parse({}), archived: false, createdAt: new Date() };
  return recordProject({ id: named.id, type: "project.added", actor, next: async () => project });
}

async function create(id: string, { actor, forRun, keepCredentials = true, ...given }: NewProject): Promise<Project> {
  const { origin, name } = await awaitJob("check-origin", { projectId: id, origin: given.origin });
  const known = await findProject(origin);
  if (known?.archived) {
    if (keepCredentials) await saveProjectSecrets(known.id, given);
    return recordProject({
      id: known.id,
      type: "project.added",
      actor,
      async next() {
        const now = await readProject(known.id);
        return { ...now, name: given.name || now.name, archived: false };
      },
    });
  }
  if (known && forRun) return known;
  if (known) throw new MillwrightError("conflict", `That repository is already the project "${known.name}".`);
  if (forRun) await awaitJob("check-readiness", { projectId: id, origin });
  return recordNewProject({ id, actor, origin, name: given.name || name }).catch(async (error) => {
    // Two commands at once may both have found it new.
    const winner = forRun && (await findProject(origin));
    if (!winner) throw error;
    return winner;
  });
}

/** Adds a project once a worker has reached its origin. Otherwise nothing of it is kept. */
export async function addProject(options: NewProject): Promise<{ projectId: string }> {
  // Before the origin goes on the queue, since it might hold a password.
  parseOrigin(options.origin);
  const id = newId();
  let project: Project | undefined;
  try {
    await saveProjectSecrets(id, options);
    project = await create(id, options);
    return { projectId: project.id };
  } finally {
    const isKept = project?.id === id && options.keepCredentials !== false;
    if (!isKept && (options.token || options.sshKey)) await deleteProjectSecrets(id);
  }
}
