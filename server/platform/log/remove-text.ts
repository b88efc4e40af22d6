import type pg from "pg";
import { type AnyEvent, EVENT_VERSION } from "@/server/core/work/decider";
import { projectActs } from "../projections/project-acts";
import { inStream } from "./in-stream";
import { INSTANCE_STREAM } from "./streams";
import { LOG_CHANNEL } from "./watch";

/**
 * The one way past the trigger that keeps events' text as it is. `change` names the act that records what it did,
 * and the two commit together. The instance's stream is locked meanwhile, so only one runs at a time.
 */
export function removeText<Act extends AnyEvent | null>(change: (client: pg.PoolClient) => Promise<Act>): Promise<Act> {
  return inStream(INSTANCE_STREAM, async ({ client, append, write }) => {
    await client.query("SET LOCAL millwright.removing_text = 'on'");
    const act = await change(client);
    if (act) write(projectActs(INSTANCE_STREAM, append([act])));
    return act;
  });
}

/** Holds off appends to streams whose past is about to change, and tells every process that keeps a state of them. */
export async function lockAndMarkPurged(client: pg.PoolClient, streams: readonly string[]): Promise<void> {
  await client.query(`SELECT pg_notify($2, id) FROM (SELECT id FROM "Stream" WHERE id = ANY($1) FOR UPDATE) s`, [
    streams,
    LOG_CHANNEL,
  ]);
  await client.query(
    `WITH next AS (UPDATE "Stream" SET seq = seq + 1 WHERE id = ANY($1) AND id LIKE 'run:%' RETURNING id, seq)
     INSERT INTO "Event" (stream, seq, type, version, at, data)
     SELECT id, seq, 'text.purged', $2, clock_timestamp(), '{}' FROM next`,
    [streams, EVENT_VERSION],
  );
}
