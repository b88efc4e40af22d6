import type pg from "pg";
import { ATTACHMENTS_FOLDER } from "@/server/core/attachments/attachment";
import { pool } from "@/server/platform/db/pool";

const idsIn = (json: string): string =>
  `(regexp_matches(${json}::text, '${ATTACHMENTS_FOLDER}/([0-9a-f]{16})/', 'g'))[1]`;

/** The ids of the attachments that people's acts link to. `r` is the act's run, if it has one. */
const linkedByActs = (where: string): string =>
  `SELECT ${idsIn("e.data")} FROM "Act" a JOIN "Event" e USING (stream, seq) LEFT JOIN "Run" r ON r.id = a."runId"
   WHERE ${where}`;

/** A file goes with the last run that links to it. One that a recurring brief links to stays. */
export async function expireAttachments(due: {
  client: pg.PoolClient;
  runIds: string[];
  cutoff: Date;
}): Promise<number> {
  const { rowCount } = await due.client.query(
    `DELETE FROM "Attachment" WHERE "addedAt" < $2 AND id IN (
       ${linkedByActs(`a.stream IN (SELECT 'run:' || unnest($1::text[]))`)}
       EXCEPT ${linkedByActs(`r.id IS NOT NULL AND coalesce(r."endedAt", 'infinity') >= $2`)}
       EXCEPT SELECT ${idsIn("state")} FROM "Recurrence")`,
    [due.runIds, due.cutoff],
  );
  return rowCount ?? 0;
}

/** Removes files that were uploaded for a text which was never sent. Each is looked for in the log only once. */
export async function dropUnlinkedAttachments(): Promise<void> {
  const due = `NOT "isLinked" AND "addedAt" < now() - interval '30 days'`;
  await pool().query(
    `UPDATE "Attachment" SET "isLinked" = true
     WHERE EXISTS (SELECT FROM "Attachment" WHERE ${due}) AND NOT "isLinked" AND id IN (${linkedByActs("TRUE")});
     DELETE FROM "Attachment" WHERE ${due}`,
  );
}
