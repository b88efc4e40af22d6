import { MillwrightError } from "@/server/core/errors";
import { pool } from "../db/pool";
import { keyPath } from "../secrets/key";
import { seal, tryUnseal } from "../secrets/seal";
import { liveWorkers } from "./leases";
import { reachRedis } from "./reach-redis";

/**
 * Refuses a process whose secret key or queue is not the instance's. While no worker is running the queue may change,
 * and with `mayReplaceKey` the key too, since an instance that has lost its key must still start.
 */
export async function joinFleet({ mayReplaceKey }: { mayReplaceKey: boolean }): Promise<void> {
  const redis = process.env.REDIS_URL;
  if (redis) await reachRedis(redis);
  const ours = { sealed: seal("fleet"), queue: redis ? "redis" : "postgres" };
  const { rows } = await pool().query<typeof ours>(
    `INSERT INTO "Fleet" VALUES (1, $1, $2) ON CONFLICT (id) DO UPDATE SET id = 1 RETURNING sealed, queue`,
    [ours.sealed, ours.queue],
  );
  const [theirs = ours] = rows;
  const hasKey = tryUnseal(theirs.sealed) !== null;
  if (hasKey && theirs.queue === ours.queue) return;

  const isRunning = (await liveWorkers()) > 0;
  if (!hasKey && (isRunning || !mayReplaceKey)) {
    throw new MillwrightError(
      "conflict",
      `The secret key in ${process.env.MILLWRIGHT_SECRET_KEY?.trim() ? "MILLWRIGHT_SECRET_KEY" : keyPath()} is not ` +
        "this instance's. Set MILLWRIGHT_SECRET_KEY to the contents of the instance's `secret-key` file. " +
        "If that is lost, stop every worker and run `millwright start` with the new key.",
    );
  }
  if (isRunning) {
    throw new MillwrightError(
      "conflict",
      `This instance's workers keep the queue in ${redis ? "Postgres. Unset" : "Redis. Set the same"} REDIS_URL ` +
        "here, or stop every process before you change it.",
    );
  }
  await pool().query(`UPDATE "Fleet" SET sealed = $1, queue = $2`, [ours.sealed, ours.queue]);
}
