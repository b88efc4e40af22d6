import type { Actor } from "@/server/core/team/actor";
import { inStream } from "@/server/platform/log/in-stream";
import { projectStream } from "@/server/platform/log/streams";
import { type ProjectEvent, projectProject } from "@/server/platform/projections/project-project";
import { forgetKnownSecrets, SECRETS_CHANNEL } from "@/server/platform/secrets/known-secrets";
import { type Project, readProject } from "./read-project";

/** `next` is asked under the project's lock, so that two changes at once both take effect. */
export function recordProject(options: {
  id: string;
  type: ProjectEvent["type"];
  actor: Actor;
  next(): Promise<Project>;
}): Promise<Project> {
  return inStream(
    projectStream(options.id),
    async (transaction) => {
      const project = await options.next();
      const data = { ...project, createdAt: project.createdAt.getTime(), by: options.actor };
      transaction.write(...projectProject(transaction.append([{ type: options.type, data }])));
      // Its references decide whose secrets are hidden in it.
      transaction.notify(SECRETS_CHANNEL, "");
      return project;
    },
    forgetKnownSecrets,
  );
}

/** Who acts, and on which project. */
export interface ProjectAct {
  actor: Actor;
  projectId: string;
}

export function changeProject(
  { actor, projectId: id }: ProjectAct,
  type: ProjectEvent["type"],
  next: (now: Project) => Project | Promise<Project>,
): Promise<Project> {
  return recordProject({ id, type, actor, next: async () => next(await readProject(id)) });
}
