import { z } from "zod";
import { forgetCheck } from "@/server/checks/stored-check";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit, withFields } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import { changePolicy } from "@/server/core/run/shipping/acts";
import { environmentSchema } from "@/server/core/settings/environment";
import {
  type ProjectSettings,
  projectSettingsSchema,
  type SomeSettings,
} from "@/server/core/settings/project-settings";
import { plural } from "@/server/core/text/format";
import { deleteUnusedSecrets } from "@/server/environments/environment-secrets";
import { prisma } from "@/server/platform/db/prisma";
import { changeRun } from "@/server/platform/log/change-run";
import { deleteProjectSecrets, type SecretsChange, saveProjectSecrets } from "./project-secrets";
import { readProject } from "./read-project";
import { changeProject, type ProjectAct } from "./record-project";

function unendedRuns(projectId: string): Promise<{ id: string }[]> {
  return prisma().run.findMany({ where: { projectId, endedAt: null }, select: { id: true } });
}

/** Each run reads the settings under its own lock, so that of two changes at once the earlier cannot arrive last. */
async function applyToOpenRuns({ actor: by, projectId }: ProjectAct): Promise<void> {
  for (const { id: runId } of await unendedRuns(projectId)) {
    await changeRun({
      runId,
      decide: async (run) => changePolicy(run, { policy: (await readProject(projectId)).settings, by }),
    });
  }
}

/** `change` is asked under the project's lock. New settings reach the runs under way too. */
export async function changeSettings(
  target: ProjectAct,
  change: (now: ProjectSettings) => Promise<Partial<ProjectSettings>>,
): Promise<void> {
  await changeProject(target, "project.changed", async (now) => ({
    ...now,
    settings: withFields(now.settings, await change(now.settings)),
  }));
  await applyToOpenRuns(target);
}

interface ProjectChange {
  name?: string;
  settings?: SomeSettings;
}

const editedSchema = projectSettingsSchema.extend({ name: z.string() });
type Edited = z.infer<typeof editedSchema>;

/** What a change leaves out stays as it is in `base`, also inside a group of settings. */
function withChange(base: Edited, { name, settings }: ProjectChange): Edited {
  return withFields(base, {
    ...settings,
    name,
    environment: withFields(base.environment, settings?.environment),
    autonomy: withFields(base.autonomy, settings?.autonomy),
  });
}

export async function updateProject(
  options: ProjectAct & ProjectChange & SecretsChange & Edit<ProjectChange>,
): Promise<void> {
  await changeProject(options, "project.changed", async (project) => {
    const current = { name: project.name, ...project.settings };
    const shown = withChange(current, options.shown ?? {});
    const { name, ...settings } = mergeEdit({
      what: "the project's settings",
      schema: editedSchema,
      current,
      shown,
      change: withChange(shown, options),
      overwrite: options.overwrite,
    });
    if (options.settings?.autonomy) settings.autonomy.setBy = options.actor;
    return { ...project, name, settings };
  });
  await saveProjectSecrets(options.projectId, options);
  if (options.settings) await applyToOpenRuns(options);
}

/** Its runs stay in the log. Adding the same origin again brings it back. */
export async function archiveProject(target: ProjectAct): Promise<void> {
  const { projectId: id } = target;
  const open = await unendedRuns(id);
  if (open.length > 0)
    throw new MillwrightError(
      "conflict",
      `The project has ${plural(open.length, "unfinished run")}. Merge or cancel each first.`,
    );
  await changeProject(target, "project.archived", async (project) => {
    const environment = environmentSchema.parse({});
    await deleteUnusedSecrets(id, project.settings.environment, environment);
    return { ...project, settings: { ...project.settings, forge: null, environment }, archived: true };
  });
  await deleteProjectSecrets(id);
  await forgetCheck(id);
}
