import { z } from "zod";
import { checkAddedProject } from "@/server/checks/start-check";
import { MillwrightError } from "@/server/core/errors";
import { parseOrigin } from "@/server/core/settings/origin";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import type { Actor } from "@/server/core/team/actor";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import { deleteProjectSecrets, saveProjectSecrets } from "./project-secrets";
import { findProject, type Project } from "./read-project";
import { changeProject, recordProject } from "./record-project";

/** What a person gives for a project, both when adding it and later. */
export const projectFields = {
  name: z.string().trim().max(100).optional(),
  token: z.string().trim().max(4_000).nullish(),
  sshKey: z.string().max(20_000).nullish(),
};

export const newProjectSchema = z.object({
  ...projectFields,
  origin: z.string().max(2_000),
  /** For a command that goes on to file a brief: a known origin is no error, and a new one must be ready for a run. */
  forRun: z.boolean().optional(),
  /** Whether its check starts. By default it does, unless it is for a run, which checks the base itself. */
  check: z.boolean().optional(),
  /** False where the credentials only serve to reach the origin now, and are not to become the project's. */
  keepCredentials: z.boolean().default(true),
});
type NewProject = z.infer<typeof newProjectSchema> & { actor: Actor };

export function recordNewProject({
  actor,
  ...named
}: Pick<Project, "id" | "origin" | "name"> & { actor: Actor }): Promise<Project> {
  const project = { ...named, settings: projectSettingsSchema.parse({}), archived: false, createdAt: new Date() };
  return recordProject({ id: named.id, type: "project.added", actor, next: async () => project });
}

async function create(id: string, { actor, forRun, keepCredentials, ...given }: NewProject): Promise<Project> {
  const { origin, name } = await awaitJob("check-origin", { projectId: id, origin: given.origin });
  const known = await findProject(origin);
  if (known?.archived) {
    if (keepCredentials) await saveProjectSecrets(known.id, given);
    const restore = (now: Project): Project => ({ ...now, name: given.name || now.name, archived: false });
    return changeProject({ actor, projectId: known.id }, "project.added", restore);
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
    await checkAddedProject(project.id, options.check ?? (options.forRun ? false : undefined));
    return { projectId: project.id };
  } finally {
    const isKept = project?.id === id && options.keepCredentials;
    if (!isKept && (options.token || options.sshKey)) await deleteProjectSecrets(id);
  }
}
