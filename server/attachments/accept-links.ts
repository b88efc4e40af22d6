import { attachmentsIn, checkCount, MAX_RUN_ATTACHMENTS } from "@/server/core/attachments/attachment";
import { MillwrightError } from "@/server/core/errors";
import { pool } from "@/server/platform/db/pool";
import { loadRun } from "@/server/platform/log/load-run";
import type { Caller } from "@/server/platform/trpc/context";

/**
 * Refuses text that links to too many attachments, or to one that its writer cannot read. The project gets any that it
 * lacks, as when a brief was drafted for another project.
 */
export async function acceptLinks({ projectIds }: Caller, projectId: string, text: string): Promise<void> {
  const linked = attachmentsIn(text);
  if (linked.length === 0) return;
  checkCount(linked.length);
  const { rows } = await pool().query<{ id: string }>(
    `UPDATE "Attachment" SET "addedAt" = now(), "projectIds" = array_remove("projectIds", $2) || $2::text
     WHERE id = ANY($1) AND ($3::text[] IS NULL OR "projectIds" && $3) RETURNING id`,
    [linked.map(({ id }) => id), projectId, projectIds],
  );
  const missing = linked.find(({ id }) => !rows.some((row) => row.id === id));
  if (missing)
    throw new MillwrightError("not-found", `${missing.name} is not stored here. Attach it again, or remove its link.`);
}

/** As `acceptLinks`, for what a person writes in a run. */
export async function acceptLinksInRun(caller: Caller, runId: string, text: string): Promise<void> {
  if (attachmentsIn(text).length === 0) return;
  const { projectId, brief, amendments } = await loadRun(runId);
  if (attachmentsIn(brief, ...amendments.map((each) => each.text), text).length > MAX_RUN_ATTACHMENTS)
    throw new MillwrightError(
      "invalid",
      `A run can carry ${MAX_RUN_ATTACHMENTS} files, and this would be more. Put them in the repository.`,
    );
  await acceptLinks(caller, projectId, text);
}
