import type pg from "pg";
import { pool } from "../db/pool";
import type { LoggedEvent } from "./streams";
import { upcastStored } from "./upcast";

const PAGE = 5_000;

interface EventQuery {
  stream: string;
  after: number;
  limit?: number;
  /** One conversation's turns, or with null everything but turns. */
  thread?: string | null;
  client?: pg.PoolClient;
}

export type StoredEvent = LoggedEvent & { version: number; thread: string | null };

async function readStored({ stream, after, limit = PAGE, thread, client }: EventQuery): Promise<StoredEvent[]> {
  const filter = thread === undefined ? "" : thread === null ? "AND thread IS NULL" : "AND thread = $4";
  const { rows } = await (client ?? pool()).query<StoredEvent>(
    `SELECT seq, type, version, (extract(epoch FROM at) * 1000)::float8 AS at, thread, data FROM "Event"
     WHERE stream = $1 AND seq > $2 ${filter} ORDER BY seq LIMIT $3`,
    thread ? [stream, after, limit, thread] : [stream, after, limit],
  );
  return rows;
}

export async function readEvents(query: EventQuery): Promise<StoredEvent[]> {
  return upcastStored(query.stream, await readStored(query));
}

/** Every event of the query, a page at a time. */
export async function* eventPages(query: EventQuery): AsyncGenerator<StoredEvent[]> {
  const { limit = PAGE } = query;
  for (let { after } = query; ; ) {
    const page = await readStored({ ...query, after, limit });
    if (page.length > 0) yield upcastStored(query.stream, page);
    if (page.length < limit) return;
    after = page.at(-1)?.seq ?? after;
  }
}
