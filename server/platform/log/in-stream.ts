import pg from "pg";
import { untilClosed } from "../db/close-database";
import { pool } from "../db/pool";
import { knownSecrets } from "../secrets/known-secrets";
import { EVENT_VERSION } from "./event-version";
import { redact } from "./redact";
import { actorOf, type LoggedEvent, type NewEvent } from "./streams";
import { LOG_CHANNEL } from "./watch";
import { insert, put, type Row, type Write, writeRows } from "./write-rows";

export interface StreamTransaction {
  client: pg.PoolClient;
  /** The last event before this transaction. */
  seq: number;
  /** The database's clock, so that workers need not agree on the time. */
  at: number;
  /** Gives the events as they will be stored: numbered and redacted. */
  append<E extends NewEvent>(events: readonly E[]): (E & LoggedEvent)[];
  /** Projections, written with the events. */
  write(...writes: Write[]): void;
  notify(channel: string, payload: string): void;
}

function eventRow(stream: string, event: LoggedEvent): Row<"Event"> {
  const { seq, type, at, data } = event;
  const actor = actorOf(event);
  const thread = type === "turn" ? (data as { thread: string }).thread : null;
  return {
    stream,
    seq,
    type,
    version: EVENT_VERSION,
    at: new Date(at),
    actorId: actor?.id ?? null,
    actorName: actor?.name ?? null,
    thread,
    data,
  };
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
  const secrets = await knownSecrets();
  const client = await pool().connect();
  try {
    const { seq, at } = await begin(client, stream);
    const logged: LoggedEvent[] = [];
    const redactions = new Map<string, Row<"Redaction">>();
    const writes: Write[] = [];
    const notifications = [{ channel: LOG_CHANNEL, payload: stream }];
    const result = await task({
      client,
      seq,
      at,
      append(events) {
        const { value, rows } = redact(events, { stream, secrets });
        for (const row of rows) redactions.set(row.id, row);
        const numbered = value.map((event, index) => ({ ...event, seq: seq + logged.length + index + 1, at }));
        logged.push(...numbered);
        return numbered;
      },
      write: (...more) => writes.push(...more),
      notify: (channel, payload) => notifications.push({ channel, payload }),
    });
    if (logged.length > 0) {
      const log = [
        put("Stream", [{ id: stream, seq: seq + logged.length }]),
        insert(
          "Event",
          logged.map((event) => eventRow(stream, event)),
        ),
        put("Redaction", [...redactions.values()]),
      ];
      await writeRows(client, [...log, ...writes], notifications);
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
  const tails = untilClosed("stream-tails", () => new Map<string, Promise<unknown>>());
  const result = (tails.get(stream) ?? Promise.resolve()).then(async () => {
    const value = await transact(stream, task);
    onCommit?.(value);
    return value;
  });
  const tail: Promise<unknown> = result
    .catch(() => undefined)
    .then(() => tails.get(stream) === tail && tails.delete(stream));
  tails.set(stream, tail);
  return result;
}
