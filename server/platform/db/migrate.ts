import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { packageRoot } from "../paths";
import { connect } from "./pool";

export interface Migration {
  name: string;
  sql: string;
  checksum: string;
}

// Prisma's own table, so that `prisma migrate` understands this database too.
const HISTORY = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz,
  migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`;
const PRISMA_MIGRATION_LOCK = 72707369;

export function readMigrations(): Migration[] {
  const folder = join(packageRoot(), "prisma", "migrations");
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort()
    .map((name) => {
      const sql = readFileSync(join(folder, name, "migration.sql"), "utf8");
      return { name, sql, checksum: createHash("sha256").update(sql).digest("hex") };
    });
}

/** Applies the migrations that the database lacks: all or none, and safely from several starters at once. */
export async function migrate(url: string, migrations: Migration[] = readMigrations()): Promise<void> {
  const client = await connect(url);
  try {
    await client.query(`BEGIN; SELECT pg_advisory_xact_lock(${PRISMA_MIGRATION_LOCK}); ${HISTORY}`);
    const { rows: applied } = await client.query<{ name: string; checksum: string }>(
      "SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL",
    );
    const foreign = applied.find((row) => !migrations.some((m) => m.name === row.name && m.checksum === row.checksum));
    if (foreign) {
      throw new MillwrightError(
        "conflict",
        `The database has the migration ${foreign.name}, which this version of Millwright does not match. ` +
          "Use the version that made it, or a later one, or point MILLWRIGHT_HOME or DATABASE_URL at an empty database.",
      );
    }
    for (const { name, sql, checksum } of migrations.filter((m) => !applied.some((row) => row.name === m.name))) {
      await client.query(sql);
      await client.query(
        `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, now(), 1)`,
        [randomUUID(), checksum, name],
      );
    }
    await client.query("COMMIT");
  } finally {
    await client.end();
  }
}
