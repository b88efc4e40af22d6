import { migrate } from "../db/migrate";
import { databaseUrl, pool } from "../db/pool";

/** Brings the schema and the projections up to this release. A process that dies halfway leaves the rest to the next. */
export async function upgradeDatabase(): Promise<void> {
  await migrate(databaseUrl());
  const { rowCount } = await pool().query(`SELECT FROM "PendingRebuild"`);
  if (rowCount) await (await import("./rebuild")).rebuildIfPending();
}
