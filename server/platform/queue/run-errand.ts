import { randomUUID } from "node:crypto";
import { MillwrightError } from "@/server/core/errors";
import { listen } from "../db/listen";
import { pool } from "../db/pool";
import type { ErrandAnswer, ErrandName, ErrandPayload, ErrandResult } from "./errands";
import { LEASE_MS, liveWorkers } from "./leases";
import { ERRAND_ANSWERED, ERRAND_OFFERED } from "./take-errand";

/** Long enough for a first clone of a large repository. */
const TIME_LIMIT_MS = 10 * 60_000;
/** For an offer that nobody heard, and a worker that died. */
const LOOK_AGAIN_MS = 1000;
const LIVE = `SELECT id FROM "Worker" WHERE "seenAt" > now() - interval '${LEASE_MS} milliseconds'`;

/** Gives the answer if it stands. Otherwise offers the errand, unless a live worker has it. */
async function offer(id: string): Promise<ErrandAnswer | undefined> {
  const { rows } = await pool().query<{ answer: ErrandAnswer }>(
    `WITH answered AS (
       SELECT answer FROM "Errand" e WHERE id = $1 AND answer IS NOT NULL
       AND (worker IS NOT NULL OR NOT EXISTS (${LIVE} AND id <> ALL(e."declinedBy")))
     ), offered AS (
       UPDATE "Errand" SET worker = NULL, "declinedBy" = CASE WHEN worker IS NULL THEN "declinedBy" ELSE '{}' END
       WHERE id = $1 AND (worker IS NULL OR (answer IS NULL AND worker NOT IN (${LIVE})))
       RETURNING pg_notify('${ERRAND_OFFERED}', id)
     )
     SELECT answer FROM answered`,
    [id],
  );
  return rows[0]?.answer;
}

async function awaitAnswer(id: string, timeLimitMs: number): Promise<ErrandAnswer> {
  let wake = (): void => {};
  const unlisten = await listen({ channel: ERRAND_ANSWERED, onNotify: (answered) => answered === id && wake() });
  const timer = setInterval(() => wake(), LOOK_AGAIN_MS);
  try {
    for (const deadline = Date.now() + timeLimitMs; Date.now() < deadline; ) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const answer = await offer(id);
      if (answer) return answer;
      await woken;
    }
    const message = `No worker answered within ${timeLimitMs / 1000} s. Check the workers' logs, and try again.`;
    return { code: "unavailable", message };
  } finally {
    clearInterval(timer);
    unlisten();
  }
}

/** Has a worker do something, as the web app calls no model and runs no git. */
export async function runErrand<Name extends ErrandName>(
  name: Name,
  payload: ErrandPayload<Name>,
  timeLimitMs = TIME_LIMIT_MS,
): Promise<ErrandResult<Name>> {
  if ((await liveWorkers()) === 0) {
    throw new MillwrightError(
      "unavailable",
      "No worker is running. Start one with `millwright worker`, and try again.",
    );
  }
  const id = randomUUID();
  await pool().query(`INSERT INTO "Errand" (id, name, payload, at, "declinedBy") VALUES ($1, $2, $3, now(), '{}')`, [
    id,
    name,
    JSON.stringify(payload),
  ]);
  // Old rows are those of callers that died.
  const answer = await awaitAnswer(id, timeLimitMs).finally(() =>
    pool().query(`DELETE FROM "Errand" WHERE id = $1 OR at < now() - interval '1 day'`, [id]),
  );
  if ("result" in answer) return answer.result as ErrandResult<Name>;
  throw answer.code ? new MillwrightError(answer.code, answer.message) : new Error(answer.message);
}
