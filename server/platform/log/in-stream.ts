import PQueue from "p-queue";
import pg from "pg";
import { type AnyEvent, EVENT_VERSION } from "@/server/core/work/decider";
import { untilClosed } from "../db/close-database";
import { pool } from "../db/pool";
import { redactorOf } from "./redact";
import { Redactor } from "./redactor";
import { actorOf, LIBRARY_STREAM, type LoggedEvent, projectStream } from "./streams";
import { LOG_CHANNEL } from "./watch";
import { insert, latestOf, put, type Row, type RowWrite, writeRows } from "./write-rows";

export interface StreamTransaction {
  client: pg.PoolClient;
  /** The last event before this transaction. */
  seq: number;
  /** The database's clock, so that workers need not agree on the time. */
  at: number;
  redactor: Redactor;
  /**
   * Gives the events as they will be stored: numbered, and with marks for secrets. A run's stream knows its project.
   * In another, `projectId` names the project whose text the events hold.
   */
  append<E extends AnyEvent>(events: readonly E[], projectId?: string): (E & LoggedEvent)[];
  /** Projections, written with the events. */
  write(...writes: RowWrite[]): void;
  notify(channel: string, payload: string): void;
}

function eventRow(stream: string, event: LoggedEvent, given: AnyEvent): Row<"Event"> {
  const { seq, type, at, data } = event;
  const { id: actorId = null, name: actorName = null } = actorOf(event) ?? {};
  const thread = type === "turn" ? (given.data as { thread: string }).thread : null;
  return { stream, seq, type, version: EVENT_VERSION, at: new Date(at), actorId, actorName, thread, data };
}

async function begin(client: pg.PoolClient, stream: string): Promise<{ seq: number; at: number }> {
  const id = pg.escapeLiteral(stream);
  // The time-out frees the lock from a process that froze while it held it.
  const results = (await client.query(
    `BEGIN; SET LOCAL idle_in_transaction_session_timeout = '8s';
     INSERT INTO "Stream" VALUES (${id}, 0) ON CONFLICT DO NOTHING;
     SELECT seq FROM "Stream" WHERE id = ${id} FOR UPDATE; SELECT clock_timestamp() AS at`,
  )) as unknown as pg.QueryResult[];
  return { seq: results[3]?.rows[0].seq, at: results[4]?.rows[0].at.getTime() };
}

async function transact<T>(stream: string, task: (transaction: StreamTransaction) => Promise<T>): Promise<T> {
  const redactor = await redactorOf(stream);
  const client = await pool().connect();
  try {
    const { seq, at } = await begin(client, stream);
    const logged: Row<"Event">[] = [];
    const writes: RowWrite[] = [];
    const notifications = [{ channel: LOG_CHANNEL, payload: stream }];
    const result = await task({
      client,
      seq,
      at,
      redactor,
      append(events, projectId) {
        // Every project reads the library, so what undoes one project's marks there is kept with that project.
        const home = projectId && stream === LIBRARY_STREAM ? projectStream(projectId) : stream;
        const own = projectId ? new Redactor(home, projectId, redactor.known) : redactor;
        return events.map((given) => {
          const { value: data, rows } = own.hide(given.data);
          const event = { ...given, data, seq: seq + logged.length + 1, at };
          logged.push(eventRow(stream, event, given));
          writes.push(put("Redaction", rows));
          return event;
        });
      },
      write: (...more) => writes.push(...more),
      notify: (channel, payload) => notifications.push({ channel, payload }),
    });
    if (logged.length > 0) {
      const isRedaction = ({ table }: RowWrite): boolean => table === "Redaction";
      const log = [put("Stream", [{ id: stream, seq: seq + logged.length }]), insert("Event", logged)];
      const rest = writes.filter((write) => !isRedaction(write));
      await writeRows(client, [...log, ...latestOf(writes.filter(isRedaction)), ...rest], notifications);
    }
    await client.query(logged.length > 0 ? "COMMIT" : "ROLLBACK");
    client.release();
    return result;
  } catch (error) {
    await client.query("ROLLBACK").then(
      () => client.release(),
      () => client.release(true),
    );
    throw error;
  }
}

/** Runs `task` holding the stream's lock. Callers in one process queue here, rather than each holding a connection. */
export function inStream<T>(
  stream: string,
  task: (transaction: StreamTransaction) => Promise<T>,
  onCommit?: (result: T) => void,
): Promise<T> {
  const queues = untilClosed("stream-queues", () => new Map<string, PQueue>());
  const queue = queues.get(stream) ?? new PQueue({ concurrency: 1 }).on("idle", () => queues.delete(stream));
  queues.set(stream, queue);
  return queue.add(async () => {
    const result = await transact(stream, task);
    onCommit?.(result);
    return result;
  });
}
