import type pg from "pg";
import type { RunEventData } from "@/server/core/run/events";
import { type Bulk, expireTurn } from "@/server/core/storage/retention";
import { runStream } from "@/server/platform/log/streams";
import { expireAttachments } from "./expire-attachments";

const TURNS_AT_ONCE = 200;

interface ExpiredRuns {
  client: pg.PoolClient;
  runIds: string[];
  /** What ended after this is kept. */
  cutoff: Date;
}

async function expireTurns({ client, runIds }: ExpiredRuns, kind: string | null): Promise<number> {
  let count = 0;
  for (const stream of runIds.map(runStream)) {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const { rows }: pg.QueryResult<{ seq: number; data: RunEventData["turn"] }> = await client.query(
        `SELECT seq, data FROM "Event" WHERE stream = $1 AND seq > $2 AND type = 'turn'
         AND ($3::text IS NULL OR data->'turn'->>'kind' = $3) ORDER BY seq LIMIT ${TURNS_AT_ONCE}`,
        [stream, after, kind],
      );
      const expired = rows.map(({ seq, data }) => ({ seq, data: { ...data, turn: expireTurn(data.turn) } }));
      const { rowCount } = await client.query(
        `UPDATE "Event" e SET data = x.data FROM json_to_recordset($2) x(seq int, data json)
         WHERE e.stream = $1 AND e.seq = x.seq AND e.data::text <> x.data::text`,
        [stream, JSON.stringify(expired)],
      );
      count += rowCount ?? 0;
      after = rows[TURNS_AT_ONCE - 1]?.seq;
    }
  }
  return count;
}

/** Equal logs are one blob, which goes with the last run that names it. `createdAt` covers one about to be named. */
async function expireGateOutput({ client, runIds, cutoff }: ExpiredRuns): Promise<number> {
  const { rowCount } = await client.query(
    `DELETE FROM "Blob" WHERE "createdAt" < $2 AND hash IN (
       SELECT state->>'log' FROM "Validation" WHERE "runId" = ANY($1)
       EXCEPT
       SELECT unnest(ARRAY[v.state->>'log', v.state->>'tests']) FROM "Validation" v JOIN "Run" r ON r.id = v."runId"
       WHERE r."endedAt" IS NULL OR r."endedAt" >= $2)`,
    [runIds, cutoff],
  );
  return rowCount ?? 0;
}

const commitsIn = (json: string): string => `(regexp_matches(${json}::text, '[0-9a-f]{40}', 'g'))[1]`;

/**
 * Only a commit that nothing but a checkpoint ever named, and that is not the last of its attempt. Runs side by side,
 * as in a comparison, can make the very same commit, so they are asked too.
 */
async function expireCheckpoints({ client, runIds }: ExpiredRuns): Promise<number> {
  let count = 0;
  for (const runId of runIds) {
    const { rowCount } = await client.query(
      `DELETE FROM "Bundle" b USING "Run" r WHERE r.id = $1 AND b."projectId" = r."projectId" AND b.commit IN (
         SELECT data->>'commit' FROM "Event" WHERE stream = $2 AND type = 'attempt.checkpointed'
         EXCEPT SELECT ${commitsIn("data")} FROM "Event"
           WHERE stream = $2 AND thread IS NULL AND type <> 'attempt.checkpointed'
         EXCEPT SELECT ${commitsIn("i.state")} FROM "Run" own, "Run" beside JOIN "Issue" i ON i."runId" = beside.id
           WHERE own.id = $1 AND beside."projectId" = own."projectId" AND beside."filedAt" <= own."endedAt"
             AND coalesce(beside."endedAt", 'infinity') >= own."filedAt"
         EXCEPT SELECT e.data->>'commit' FROM "Run" own, "Run" live JOIN "Event" e ON e.stream = 'run:' || live.id
           WHERE own.id = $1 AND live."projectId" = own."projectId" AND live."filedAt" <= own."endedAt"
             AND live."endedAt" IS NULL AND e.thread IS NULL AND e.type = 'attempt.checkpointed'
         EXCEPT SELECT unnest(requires) FROM "Bundle" WHERE "projectId" = (SELECT "projectId" FROM "Run" WHERE id = $1))`,
      [runId, runStream(runId)],
    );
    count += rowCount ?? 0;
  }
  return count;
}

/** Each removes one kind of bulk from ended runs, and counts what went. */
export const EXPIRE: Record<Bulk, (due: ExpiredRuns) => Promise<number>> = {
  gateOutput: expireGateOutput,
  toolOutput: (due) => expireTurns(due, "result"),
  transcripts: (due) => expireTurns(due, null),
  checkpoints: expireCheckpoints,
  attachments: expireAttachments,
};
