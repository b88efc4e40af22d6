import { MillwrightError } from "@/server/core/errors";
import { logger } from "@/server/platform/logger";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import { readProject } from "@/server/projects/read-project";

/** Returns once a worker has begun the check, or has found one running. */
export async function startCheck(projectId: string): Promise<void> {
  if ((await readProject(projectId)).archived)
    throw new MillwrightError("conflict", "The project is archived. Add it again first.");
  const checkId = newId();
  await awaitJob("check-project", { projectId, checkId }, { id: checkId });
}

/** The project has been added whatever becomes of this, and its page offers the check. */
export async function checkAddedProject(projectId: string, isWanted?: boolean): Promise<void> {
  if (!(isWanted ?? process.env.MILLWRIGHT_CHECK_ON_ADD !== "0")) return;
  await startCheck(projectId).catch((err) => logger.warn({ err, projectId }, "A new project's check did not start"));
}
