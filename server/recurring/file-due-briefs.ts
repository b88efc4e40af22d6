import { fileBrief } from "@/server/briefs/file-brief";
import { decideDue } from "@/server/core/recurring/recurrence";
import { pool } from "@/server/platform/db/pool";
import { logger } from "@/server/platform/logger";
import { newId } from "@/server/platform/new-id";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { changeRecurrence } from "./change-recurrence";
import { readStandings } from "./read-recurrences";

/** Three steps, each of which any worker can repeat: give the time a run's id, file that run, and note that it is filed. */
async function fileDue(id: string): Promise<void> {
  const recurrence = await changeRecurrence(id, async (_, { client, at }) => {
    const [standing] = await readStandings({ id }, client);
    if (!standing) return null;
    const { barred, lastRun } = standing;
    const lastIsUnfinished = lastRun?.unfinished ?? false;
    return decideDue(standing.recurrence, { now: at, barred, lastIsUnfinished, newRunId: newId() });
  });
  if (!recurrence?.last || recurrence.last.filed) return;
  const { author, projectId, title, brief, last } = recurrence;
  const { runId } = last;
  const actor = { id: author.id, name: `${author.name}'s schedule` };
  await fileBrief({ actor, projectId, title, brief, scheduledId: runId });
  await changeRecurrence(id, (now) =>
    now?.last?.runId === runId && !now.last.filed ? { type: "recurrence.filed", data: { runId } } : null,
  );
}

/** Starts the run of each recurring brief whose time has come. While none has, it costs one query. */
export async function fileDueBriefs(): Promise<void> {
  const { rows } = await pool().query(`SELECT id FROM "Recurrence" WHERE "dueAt" <= now() ORDER BY "dueAt"`);
  if (rows.length === 0 || (await isEverythingPaused())) return;
  for (const { id } of rows)
    await fileDue(id).catch((err) => logger.warn({ err, id }, "A recurring brief was not filed, and is tried again"));
}
