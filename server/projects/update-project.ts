import type { Actor } from "@/server/core/actor";
import { environmentSchema } from "@/server/core/environment";
import { MillwrightError } from "@/server/core/errors";
import { plural } from "@/server/core/format";
import { type ProjectSettings, projectSettingsSchema } from "@/server/core/project-settings";
import { event } from "@/server/core/run/events";
import { deleteUnusedSecrets } from "@/server/environments/environment-secrets";
import { NO_SECRETS, saveForgeSecrets } from "@/server/forges/forge-secrets";
import { pool } from "@/server/platform/db/pool";
import { changeRun } from "@/server/platform/log/change-run";
import { type CredentialChange, saveCredentials } from "./credentials";
import { readProject } from "./read-project";
import { recordProject } from "./record-project";

async function unendedRuns(projectId: string): Promise<string[]> {
  const { rows } = await pool().query<{ id: string }>(
    `SELECT id FROM "Run" WHERE "projectId" = $1 AND "endedAt" IS NULL`,
    [projectId],
  );
  return rows.map(({ id }) => id);
}

/** The keys to change, or a function that is asked for them under the project's lock. */
type SettingsChange = object | ((now: ProjectSettings) => Promise<object>);

/** New settings reach the runs under way too, each on its own record. */
export async function updateProject(
  options: CredentialChange & { actor: Actor; projectId: string; name?: string; settings?: SettingsChange },
): Promise<void> {
  const { actor, projectId: id } = options;
  const { settings: policy } = await recordProject({
    id,
    type: "project.changed",
    actor,
    async next() {
      const project = await readProject(id);
      const change =
        typeof options.settings === "function" ? await options.settings(project.settings) : options.settings;
      const settings = projectSettingsSchema.parse({ ...project.settings, ...change });
      if (options.settings && "autonomy" in options.settings) settings.autonomy.setBy = actor;
      return {
        ...project,
        name: options.name ?? project.name,
        settings,
      };
    },
  });
  await saveCredentials(id, options);
  if (!options.settings) return;
  for (const runId of await unendedRuns(id))
    await changeRun({ runId, decide: () => [event("run.policy", { policy, by: actor })] });
}

/** Its runs stay in the log. Adding the same origin again brings it back. */
export async function archiveProject({ actor, projectId: id }: { actor: Actor; projectId: string }): Promise<void> {
  const open = await unendedRuns(id);
  if (open.length > 0)
    throw new MillwrightError(
      "conflict",
      `The project has ${plural(open.length, "unfinished run")}. Merge or cancel each first.`,
    );
  await recordProject({
    id,
    type: "project.archived",
    actor,
    async next() {
      const project = await readProject(id);
      const environment = environmentSchema.parse({});
      await deleteUnusedSecrets(id, project.settings.environment, environment);
      return { ...project, settings: { ...project.settings, forge: null, environment }, archived: true };
    },
  });
  await saveCredentials(id, { token: null, sshKey: null });
  await saveForgeSecrets(id, NO_SECRETS);
}
