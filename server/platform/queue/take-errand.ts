import { pool } from "../db/pool";
import type { ErrandAnswer, ErrandName } from "./errands";

/** Both carry an errand's id. */
export const ERRAND_OFFERED = "millwright_errand_offered";
export const ERRAND_ANSWERED = "millwright_errand_answered";

export interface TakenErrand {
  name: ErrandName;
  data: unknown;
}

/** Every worker hears an offer, and one of them gets the errand. */
export async function takeErrand({ id, worker }: { id: string; worker: string }): Promise<TakenErrand | undefined> {
  const { rows } = await pool().query<TakenErrand>(
    `UPDATE "Errand" SET worker = $2, answer = NULL
     WHERE id = $1 AND worker IS NULL AND $2 <> ALL("declinedBy") RETURNING name, payload AS data`,
    [id, worker],
  );
  return rows[0];
}

/** A declined errand is open to the other workers, and its answer stands only if they all decline. */
export async function answerErrand(options: {
  id: string;
  worker: string;
  answer: ErrandAnswer;
  declined: boolean;
}): Promise<void> {
  const { id, worker, answer, declined } = options;
  const reopen = declined ? `, worker = NULL, "declinedBy" = "declinedBy" || $2::text` : "";
  await pool().query(
    `WITH answered AS (UPDATE "Errand" SET answer = $3 ${reopen} WHERE id = $1 AND worker = $2 RETURNING id)
     SELECT pg_notify('${ERRAND_ANSWERED}', id) FROM answered`,
    [id, worker, JSON.stringify(answer)],
  );
}
