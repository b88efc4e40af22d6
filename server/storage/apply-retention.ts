import { DAY_MS } from "@/server/core/report/period";
import { BULKS, type Bulk, RETENTION } from "@/server/core/storage/retention";
import type { Actor } from "@/server/core/team/actor";
import { pool } from "@/server/platform/db/pool";
import { removeText } from "@/server/platform/log/remove-text";
import { getSetting } from "@/server/platform/settings/get-setting";
import { EXPIRE } from "./expire-bulk";

/** Sign-ins and changes of settings wait for a batch, so it is small. */
const RUNS_AT_ONCE = 10;
const BY_ITSELF: Actor = { id: "retention", name: "The retention setting" };

/** Ended runs, and the scribe's ended jobs, that still have this kind of bulk. */
async function dueRuns({ kind, cutoff }: { kind: Bulk; cutoff: Date }): Promise<string[]> {
  const { rows } = await pool().query<{ id: string }>(
    `SELECT id FROM (SELECT id FROM "Run" WHERE "endedAt" < $2 AND NOT EXISTS (
                       SELECT FROM "Work" WHERE "runId" = "Run".id AND status IN ('waiting', 'running'))
                     UNION ALL SELECT id FROM "ScribeJob" WHERE ended AND at < $2) ended
     WHERE NOT EXISTS (SELECT FROM "Expiry" WHERE "runId" = ended.id AND kind = $1) LIMIT ${RUNS_AT_ONCE}`,
    [kind, cutoff],
  );
  return rows.map(({ id }) => id);
}

/** Removes what the retention setting no longer keeps, and counts it. Any number of workers may call it at once. */
export async function applyRetention(
  options: { actor?: Actor; now?: number; signal?: AbortSignal } = {},
): Promise<Record<Bulk, number>> {
  const { actor = BY_ITSELF, now = Date.now(), signal } = options;
  const totals = { gateOutput: 0, toolOutput: 0, transcripts: 0, checkpoints: 0, attachments: 0 };
  for (const kind of BULKS) {
    while (!signal?.aborted) {
      // Read for each batch, so that taking back a slip of the keyboard stops the pass.
      const days = (await getSetting(RETENTION))[kind];
      if (days === null) break;
      const cutoff = new Date(now - days * DAY_MS);
      const runIds = await dueRuns({ kind, cutoff });
      if (runIds.length === 0) break;
      const act = await removeText(async (client) => {
        const count = await EXPIRE[kind]({ client, runIds, cutoff });
        return count > 0 ? { type: "retention.applied", data: { kind, days, count, runIds, by: actor } } : null;
      });
      await pool().query(`INSERT INTO "Expiry" SELECT unnest($1::text[]), $2 ON CONFLICT DO NOTHING`, [runIds, kind]);
      totals[kind] += act?.data.count ?? 0;
    }
  }
  return totals;
}
