import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { answersSchema, folderOf } from "@/server/core/scaffold/answers";
import { newId } from "@/server/platform/new-id";
import { projectsDir } from "@/server/platform/paths";
import { recordNewProject } from "@/server/projects/add-project";
import { findProject } from "@/server/projects/read-project";
import { checkName } from "@/server/scaffolds/check-name";
import { renderScaffold } from "@/server/scaffolds/render-scaffold";
import { defineJob } from "@/workers/runtime/define-job";
import { makeRepository, resolveFolder } from "@/workers/scaffold/make-repository";

async function defaultFolder(name: string): Promise<string> {
  await mkdir(projectsDir(), { recursive: true });
  return join(projectsDir(), folderOf(name));
}

/** Makes a repository on this worker's disk, and adds it as a project: both, or neither. */
export const createProject = defineJob({
  payload: z.object({
    actor: z.object({ id: z.string(), name: z.string() }),
    answers: answersSchema,
    folder: z.string().optional(),
  }),
  async run({ actor, answers, folder: given }): Promise<{ projectId: string }> {
    checkName(answers);
    const folder = resolveFolder(given || (await defaultFolder(answers.name)));
    const known = await findProject(folder);
    if (known)
      throw new MillwrightError("conflict", `${folder} belongs to the project "${known.name}". Choose another folder.`);
    await makeRepository({ folder, files: renderScaffold(answers) });
    const id = newId();
    await recordNewProject({ id, actor, origin: folder, name: answers.name }).catch(async (error) => {
      // A commit may have gone through though its answer was lost.
      if (!(await findProject(folder))) await rm(folder, { recursive: true });
      throw error;
    });
    return { projectId: id };
  },
});
