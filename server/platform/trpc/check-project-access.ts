import { MillwrightError } from "@/server/core/errors";
import { prisma } from "@/server/platform/db/prisma";

/** Refuses an input whose `projectId` or `runId` lies outside `projectIds`, without telling whether it exists. */
export async function checkProjectAccess({
  input,
  projectIds,
}: {
  input: unknown;
  projectIds: string[];
}): Promise<void> {
  const { projectId, runId } = (input ?? {}) as { projectId?: unknown; runId?: unknown };
  if (projectId != null && !projectIds.some((id) => id === projectId)) throw hidden("project");
  if (runId == null) return;
  const where = { id: String(runId), projectId: { in: projectIds } };
  if (typeof runId !== "string" || (await prisma().run.count({ where })) === 0) throw hidden("run");
}

function hidden(thing: string): MillwrightError {
  return new MillwrightError(
    "not-found",
    `There is no such ${thing} among those that you can see. Ask an admin for access.`,
  );
}
