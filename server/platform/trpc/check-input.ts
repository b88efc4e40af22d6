import { isChatId } from "@/server/core/chat/chat";
import { MillwrightError } from "@/server/core/errors";
import { prisma } from "@/server/platform/db/prisma";

/** The fields that say which thing is meant. Free text has its own rules, which its schema or the log applies. */
const ID_FIELD = /^(id|name|issue|key)$|Ids?$/;

function hidden(thing: string): MillwrightError {
  return new MillwrightError(
    "not-found",
    `There is no such ${thing} among those that you can see. Ask an admin for access.`,
  );
}

/** Refuses ids that must not be looked up. Of a project or run outside `projectIds`, it does not tell whether it exists. */
export async function checkInput(input: unknown, projectIds: string[] | null): Promise<void> {
  if (typeof input !== "object" || input === null) return;
  for (const [field, value] of Object.entries(input)) {
    // Postgres fails a query that is given a NUL.
    if (ID_FIELD.test(field) && [value].flat().some((id) => typeof id === "string" && id.includes("\0")))
      throw new MillwrightError("invalid", `${field.slice(0, 40)} cannot hold a NUL character. Leave it out.`);
  }
  const { projectId, runId } = input as { projectId?: unknown; runId?: unknown };
  // A conversation's stream is named as a run's is, but only its person may read it.
  if (isChatId(runId))
    throw new MillwrightError(
      "not-found",
      "That is a conversation's id, not a run's. `millwright status` lists the runs.",
    );
  if (!projectIds) return;
  if (projectId != null && !projectIds.some((id) => id === projectId)) throw hidden("project");
  if (runId == null) return;
  const where = { id: String(runId), projectId: { in: projectIds } };
  if (typeof runId !== "string" || (await prisma().run.count({ where })) === 0) throw hidden("run");
}
