import { z } from "zod";
import { checkAddedProject } from "@/server/checks/start-check";
import { editFields } from "@/server/core/edit/edit-schemas";
import { answersSchema } from "@/server/core/scaffold/answers";
import { someSettingsSchema } from "@/server/core/settings/project-settings";
import { awaitJob } from "@/server/platform/queue/await-job";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { addProject, newProjectSchema, projectFields } from "./add-project";
import { readCredentials } from "./project-secrets";
import { listProjects, readProject } from "./read-project";
import { archiveProject, updateProject } from "./update-project";

const manage = procedure("manage-projects");
const project = z.object({ projectId: z.string() });

const folderSchema = z
  .string()
  .trim()
  .max(2_000)
  .regex(/^(\/|~\/|$)/, "Give the folder's full path on the server, such as /srv/git/shop, or leave it empty.");

const shownSchema = z.object({
  name: z.string().optional(),
  settings: someSettingsSchema.omit({ forge: true }).optional(),
});

export const projectsRouter = router({
  list: procedure("view").query(({ ctx }) => listProjects(ctx.projectIds)),
  get: procedure("view")
    .input(project)
    .query(async ({ input: { projectId } }) => {
      const [found, { token, sshKey }] = await Promise.all([readProject(projectId), readCredentials(projectId)]);
      return { ...found, hasToken: Boolean(token), hasSshKey: Boolean(sshKey) };
    }),
  add: manage.input(newProjectSchema).mutation(({ ctx: { actor }, input }) => addProject({ actor, ...input })),
  create: manage
    .input(answersSchema.extend({ folder: folderSchema.optional() }))
    .mutation(async ({ ctx: { actor }, input: { folder, ...answers } }) => {
      const made = await awaitJob("create-project", { actor, answers, folder });
      await checkAddedProject(made.projectId);
      return made;
    }),
  update: manage
    .input(project.extend({ ...projectFields, settings: someSettingsSchema.optional(), ...editFields(shownSchema) }))
    .mutation(({ ctx: { actor }, input }) => updateProject({ actor, ...input, name: input.name || undefined })),
  archive: manage.input(project).mutation(({ ctx: { actor }, input }) => archiveProject({ actor, ...input })),
});
