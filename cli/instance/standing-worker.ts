import { keepConnected } from "@/server/platform/db/keep-connected";
import { connect, databaseUrl, pool } from "@/server/platform/db/pool";

/** Shared by every `millwright worker`. Postgres frees a dead worker's share by itself. */
const LOCK = 0x6d777772;

/** Tells other commands that they need no worker of their own, until the result is called. */
export async function announceStandingWorker(): Promise<() => Promise<void>> {
  const connection = await keepConnected({
    async open() {
      const client = await connect(databaseUrl());
      await client.query("SELECT pg_advisory_lock_shared($1)", [LOCK]);
      return client;
    },
  });
  return connection.close;
}

export async function hasStandingWorker(): Promise<boolean> {
  const { rowCount } = await pool().query(
    `SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = pg_locks.database
     WHERE locktype = 'advisory' AND classid = 0 AND objid = $1 AND datname = current_database()`,
    [LOCK],
  );
  return Boolean(rowCount);
}
