import type pg from "pg";
import type { LibraryEvent } from "@/server/core/library/events";
import type { WorkOwner } from "@/server/core/work/state";
import { pool } from "../db/pool";
import { deciderOf } from "../log/deciders";
import { eventPages } from "../log/read-events";
import { redactorOf, reveal } from "../log/redact";
import { INSTANCE_STREAM, LIBRARY_STREAM, type LoggedEvent } from "../log/streams";
import { PROJECTION_KEYS, type RowWrite, writeRows } from "../log/write-rows";
import { projectActs, projectAttended } from "./project-acts";
import { projectHidden } from "./project-hidden";
import { projectLibrary } from "./project-library";
import { type ProjectEvent, projectProject } from "./project-project";
import { rebuildRecurrence } from "./project-recurrence";
import { projectSettings } from "./project-settings";

export const PROJECTIONS = Object.keys(PROJECTION_KEYS);

async function rebuildOwner(client: pg.PoolClient, stream: string): Promise<void> {
  const redactor = await redactorOf(stream, { client });
  const { replay } = deciderOf(stream.slice("run:".length));
  let state: WorkOwner | null = null;
  for await (const page of eventPages({ stream, after: 0, thread: null, client })) {
    const events = await reveal(page, stream, { client });
    state = replay(state, events);
    // Each page gives only the rows of its events. Those of the state are written once, at the end.
    await writeRows(client, projectHidden({ before: state, after: state, events }, redactor));
  }
  if (state) await writeRows(client, projectHidden({ before: null, after: state, events: [] }, redactor));
}

/** The rows of a stream whose events each say all that they change. */
function projectStateless(stream: string, events: LoggedEvent[]): RowWrite[] {
  if (stream === INSTANCE_STREAM) return [projectActs(stream, events), projectSettings(events)];
  if (stream === LIBRARY_STREAM) return projectLibrary(events as (LoggedEvent & LibraryEvent)[]);
  if (stream.startsWith("attended:")) return projectAttended(stream, events);
  return projectProject(events as (LoggedEvent & ProjectEvent)[]);
}

async function rebuildStream(client: pg.PoolClient, stream: string): Promise<void> {
  if (stream.startsWith("run:")) return rebuildOwner(client, stream);
  if (stream.startsWith("recurrence:")) return rebuildRecurrence(client, stream);
  for await (const events of eventPages({ stream, after: 0, client }))
    await writeRows(client, projectStateless(stream, events));
}

/** Appends wait for the transaction, while pages go on reading the old rows. */
async function withLogLocked<T>(task: (client: pg.PoolClient) => Promise<T>): Promise<T> {
  const client = await pool().connect();
  try {
    await client.query(`BEGIN; LOCK TABLE "Stream" IN EXCLUSIVE MODE`);
    const result = await task(client);
    await client.query("COMMIT");
    return result;
  } finally {
    // Closing the connection rolls back whatever was not committed.
    client.release(true);
  }
}

async function recreate(client: pg.PoolClient): Promise<{ streams: number; events: number }> {
  await client.query(PROJECTIONS.map((table) => `DELETE FROM "${table}";`).join(" "));
  const { rows } = await client.query<{ id: string; seq: number }>(`SELECT id, seq FROM "Stream" ORDER BY id`);
  for (const { id } of rows) await rebuildStream(client, id);
  return { streams: rows.length, events: rows.reduce((sum, { seq }) => sum + seq, 0) };
}

/** Recreates every projection from the log, in one transaction. */
export function rebuild(): ReturnType<typeof recreate> {
  return withLogLocked(recreate);
}

/** Does the rebuild that a migration asked for. Of several processes that start at once, one does it and the rest wait. */
export function rebuildIfPending(): Promise<void> {
  return withLogLocked(async (client) => {
    if ((await client.query(`DELETE FROM "PendingRebuild"`)).rowCount) await recreate(client);
  });
}
