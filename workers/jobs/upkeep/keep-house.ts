import { once } from "node:events";
import { statSync } from "node:fs";
import { copyFile, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pool } from "@/server/platform/db/pool";
import { logger } from "@/server/platform/logger";
import { homeDir } from "@/server/platform/paths";
import { applyRetention } from "@/server/storage/apply-retention";
import { dropStaleRows } from "@/server/storage/drop-stale-rows";
import { tidyCopies } from "@/workers/git/tidy-copies";
import { defineScheduledJob } from "@/workers/runtime/define-job";
import { tryLock } from "@/workers/sandbox/store/lock";

const HOUR_MS = 3_600_000;
const MAX_LOG_BYTES = 10 * 1024 * 1024;

/** Since when repositories may be in use. Leased work opens them after it was due, and any other job ends within an hour. */
async function busySince(): Promise<number> {
  const { rows } = await pool().query<{ ms: number | null }>(
    `SELECT (extract(epoch FROM now() - min("dueAt")) * 1000)::float8 AS ms FROM "Work" WHERE status = 'running'`,
  );
  return Date.now() - (rows[0]?.ms ?? 0) - HOUR_MS;
}

/** An open run's base may be in no other place, once the origin's history has been rewritten. */
async function tidyUnneededCopies(): Promise<void> {
  const { rows } = await pool().query<{ origin: string }>(
    `SELECT origin FROM "Project" p WHERE EXISTS (SELECT FROM "Run" WHERE "projectId" = p.id AND "endedAt" IS NULL)`,
  );
  await tidyCopies({ busySince: await busySince(), keep: rows.map(({ origin }) => origin) });
}

/** The log is emptied in place, because the server holds it open to append. */
async function cutDatabaseLog(): Promise<void> {
  const log = join(homeDir(), "postgres", "log");
  if ((statSync(log, { throwIfNoEntry: false })?.size ?? 0) <= MAX_LOG_BYTES) return;
  await copyFile(log, `${log}.1`);
  await truncate(log);
}

async function doChores(signal: AbortSignal): Promise<void> {
  const chores = [cutDatabaseLog, dropStaleRows, () => applyRetention({ signal }), tidyUnneededCopies];
  for (const chore of chores) {
    if (!signal.aborted) await chore().catch((err) => signal.aborted || logger.warn({ err }, "Housekeeping failed"));
  }
}

/** Bounds what grows, once an hour for each home. A stopping worker does not wait for it: every step can be cut. */
export const keepHouse = defineScheduledJob({ everySeconds: 60, onEachWorker: true }, async (_, { signal }) => {
  const stamp = join(homeDir(), "housekeeping");
  if ((statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() - HOUR_MS) return;
  const unlock = tryLock("housekeeping");
  if (!unlock) return;
  await Promise.race([doChores(signal).finally(unlock), once(signal, "abort")]);
  if (!signal.aborted) await writeFile(stamp, new Date().toISOString());
});
