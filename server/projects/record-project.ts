import type { Actor } from "@/server/core/team/actor";
import { inStream } from "@/server/platform/log/in-stream";
import { projectStream } from "@/server/platform/log/streams";
import { type ProjectEvent, projectProject } from "@/server/platform/projections/project-project";
import { forgetKnownSecrets, SECRETS_CHANNEL } from "@/server/platform/secrets/known-secrets";
import { type Project, readProject } from "./read-project";

/** For the audit log, where the whole project would not show which entry an act was about. */
interface ChangedEntry {
  key: "environment";
  action: "set" | "removed";
  entry: string;
}

/** `next` is asked under the project's lock, so that two changes at once both take effect. */
export function recordProject(options: {
  id: string;
  type: ProjectEvent["type"];
  actor: Actor;
  what?: ChangedEntry;
  next(): Promise<Project>;
}): Promise<Project> {
  return inStream(
    projectStream(options.id),
    async (transaction) => {
      const project = await options.next();
      const data = { ...options.what, ...project, createdAt: project.createdAt.getTime(), by: options.actor };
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
  what?: ChangedEntry;
}

export function changeProject(
  { actor, projectId: id, what }: ProjectAct,
  type: ProjectEvent["type"],
  next: (now: Project) => Project | Promise<Project>,
): Promise<Project> {
  return recordProject({ id, type, actor, what, next: async () => next(await readProject(id)) });
}
