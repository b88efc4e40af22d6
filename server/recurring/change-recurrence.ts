import type pg from "pg";
import type { Recurrence, RecurrenceEvent } from "@/server/core/recurring/recurrence";
import { inStream } from "@/server/platform/log/in-stream";
import { recurrenceStream } from "@/server/platform/log/streams";
import { projectRecurrence } from "@/server/platform/projections/project-recurrence";

type Decided = RecurrenceEvent | null;

/** The one way to change a recurring brief. `decide` is asked under its lock, with the database's time. */
export function changeRecurrence(
  id: string,
  decide: (before: Recurrence | null, transaction: { client: pg.PoolClient; at: number }) => Decided | Promise<Decided>,
): Promise<Recurrence | null> {
  return inStream(recurrenceStream(id), async (transaction) => {
    const { rows } = await transaction.client.query(`SELECT state FROM "Recurrence" WHERE id = $1`, [id]);
    const before: Recurrence | null = rows[0]?.state ?? null;
    const decided = await decide(before, transaction);
    const projectId = decided?.type === "recurrence.added" ? decided.data.projectId : before?.projectId;
    const [event] = transaction.append(decided ? [decided] : [], projectId);
    if (!event) return before;
    const { after, writes } = projectRecurrence(before, event);
    transaction.write(...writes);
    return after;
  });
}
