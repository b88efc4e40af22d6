import type pg from "pg";
import { dueAtOf, evolveRecurrence, type Recurrence, type RecurrenceEvent } from "@/server/core/recurring/recurrence";
import { eventPages } from "../log/read-events";
import { type LoggedEvent, recurrenceStream } from "../log/streams";
import { put, type RowWrite, remove, writeRows } from "../log/write-rows";
import { dateOf } from "./changed";
import { projectActs } from "./project-acts";

export function projectRecurrence(
  before: Recurrence | null,
  event: RecurrenceEvent & LoggedEvent,
): { after: Recurrence | null; writes: RowWrite[] } {
  const after = evolveRecurrence(before, event);
  const { id, projectId } = (after ?? before) as Recurrence;
  const row = after
    ? put("Recurrence", [{ id, projectId, dueAt: dateOf(dueAtOf(after)), state: after }])
    : remove("Recurrence", [{ id }]);
  return { after, writes: [row, projectActs(recurrenceStream(id), [event], { projectId })] };
}

export async function rebuildRecurrence(client: pg.PoolClient, stream: string): Promise<void> {
  let recurrence: Recurrence | null = null;
  for await (const events of eventPages({ stream, after: 0, client })) {
    for (const [index, event] of (events as (RecurrenceEvent & LoggedEvent)[]).entries()) {
      const { after, writes } = projectRecurrence(recurrence, event);
      recurrence = after;
      // Most events are due times, which change only the row that the last one writes again.
      if ("by" in event.data || index === events.length - 1) await writeRows(client, writes);
    }
  }
}
