import { MillwrightError } from "@/server/core/errors";
import { pool } from "../db/pool";
import { logger } from "../logger";
import { keyStanding, wrongKeyError } from "../secrets/check-key";
import { seal } from "../secrets/seal";
import { liveWorkers } from "./leases";
import { reachRedis } from "./reach-redis";

/**
 * Refuses a process whose secret key or queue is not the instance's. While no worker is running the queue may change,
 * and with `mayReplaceKey` the key too, since an instance that has lost its key must still start.
 */
export async function joinFleet({ mayReplaceKey }: { mayReplaceKey: boolean }): Promise<void> {
  const redis = process.env.REDIS_URL;
  if (redis) await reachRedis(redis);
  const [sealed, queue] = [seal("fleet"), redis ? "redis" : "postgres"];
  const { rows } = await pool().query<{ queue: string }>(
    `INSERT INTO "Fleet" VALUES (1, $1, $2) ON CONFLICT (id) DO UPDATE SET id = 1 RETURNING queue`,
    [sealed, queue],
  );
  const hasQueue = rows[0]?.queue === queue;
  const key = await keyStanding();
  if (key === "right" && hasQueue) return;

  const isRunning = (await liveWorkers()).length > 0;
  const replacesKey = mayReplaceKey && !isRunning;
  if (key === "wrong" && !replacesKey) throw wrongKeyError();
  if (!hasQueue && isRunning) {
    throw new MillwrightError(
      "conflict",
      `This instance's workers keep the queue in ${redis ? "Postgres. Unset" : "Redis. Set the same"} REDIS_URL ` +
        "here, or stop every process before you change it.",
    );
  }
  if (key === "harmless" && !replacesKey)
    logger.warn(`This process can work only until a secret is stored. ${wrongKeyError().message}`);
  await pool().query(`UPDATE "Fleet" SET sealed = coalesce($1, sealed), queue = $2`, [
    replacesKey ? sealed : null,
    queue,
  ]);
}
