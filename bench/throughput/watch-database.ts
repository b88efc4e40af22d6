import { setTimeout as sleep } from "node:timers/promises";
import { connect, databaseUrl } from "@/server/platform/db/pool";
import { LOG_CHANNEL } from "@/server/platform/log/watch";

const SAMPLE_MS = 100;
/** Postgres takes up to 10 s to publish an idle connection's counts. */
const PUBLISH_MS = 11_000;
const TOTALS = `SELECT (xact_commit + xact_rollback)::float8 AS transactions, deadlocks::float8,
  (tup_inserted + tup_updated + tup_deleted)::float8 AS rows, (pg_current_wal_lsn() - '0/0')::float8 AS wal
  FROM pg_stat_database WHERE datname = current_database()`;
/** The workers connect as a user of their own. */
const ACTIVITY = `SELECT count(*)::int AS connections, count(*) FILTER (WHERE wait_event_type = 'Lock')::int AS waiting,
  count(*) FILTER (WHERE wait_event = 'object')::int AS notifying
  FROM pg_stat_activity WHERE usename = $1`;

interface Load {
  connections: number;
  /** Connections that wait for a lock, at the worst sample and on average. */
  waiting: { peak: number; mean: number };
  /** On average, those of them that wait for the one lock under which every NOTIFY commits. */
  notifying: number;
  deadlocks: number;
  transactions: number;
  rows: number;
  walKb: number;
  appendNotices: number;
  /** Over which the counts were taken. */
  seconds: number;
}

/** What the connections of the database user `workers` ask of Postgres during a task. */
export async function watchDatabase<T>(task: () => Promise<T>): Promise<[Load, T]> {
  const client = await connect(databaseUrl());
  let appendNotices = 0;
  await client.on("notification", () => appendNotices++).query(`LISTEN ${LOG_CHANNEL}`);
  const began = performance.now();
  const [before] = (await client.query(TOTALS)).rows;
  const samples: { connections: number; waiting: number; notifying: number }[] = [];
  const running = task();
  const ended = running.then(
    () => true,
    () => true,
  );
  while (!(await Promise.race([ended, sleep(SAMPLE_MS)])))
    samples.push((await client.query(ACTIVITY, ["workers"])).rows[0]);
  await sleep(PUBLISH_MS);
  const [after] = (await client.query(TOTALS)).rows;
  await client.end();
  const waiting = samples.map((each) => each.waiting);
  const load = {
    connections: Math.max(...samples.map((each) => each.connections)),
    waiting: { peak: Math.max(...waiting), mean: waiting.reduce((sum, each) => sum + each) / waiting.length },
    notifying: samples.reduce((sum, each) => sum + each.notifying, 0) / samples.length,
    deadlocks: after.deadlocks - before.deadlocks,
    transactions: after.transactions - before.transactions - samples.length,
    rows: after.rows - before.rows,
    walKb: (after.wal - before.wal) / 1024,
    appendNotices,
    seconds: (performance.now() - began) / 1000,
  };
  return [load, await running];
}
