import { createHash, randomUUID } from "node:crypto";
import { join } from "node:path";
import type pg from "pg";
import { holdPostgres } from "@/cli/instance/postgres/hold-postgres";
import { migrate, readMigrations } from "@/server/platform/db/migrate";
import { connect } from "@/server/platform/db/pool";
import { packageRoot } from "@/server/platform/paths";

interface TestDatabase {
  url: string;
  drop(): Promise<void>;
}

function urlOf(serverUrl: string, database: string): string {
  return Object.assign(new URL(serverUrl), { pathname: database }).href;
}

async function withConnection(url: string, task: (client: pg.Client) => Promise<unknown>): Promise<void> {
  const client = await connect(url);
  await task(client).finally(() => client.end());
}

/** One template for each state of the migrations, named only once it is complete. */
async function ensureTemplate(admin: pg.Client, serverUrl: string): Promise<string> {
  const migrations = readMigrations();
  const name = `template_${createHash("sha256").update(JSON.stringify(migrations)).digest("hex").slice(0, 16)}`;
  await admin.query("SELECT pg_advisory_lock(hashtext('template'))");
  if (!(await admin.query("SELECT FROM pg_database WHERE datname = $1", [name])).rowCount) {
    await admin.query("ALTER SYSTEM SET fsync = off");
    await admin.query("SELECT pg_reload_conf()");
    await admin.query("DROP DATABASE IF EXISTS draft WITH (FORCE)");
    await admin.query("CREATE DATABASE draft");
    await migrate(urlOf(serverUrl, "draft"), migrations);
    await admin.query(`ALTER DATABASE draft RENAME TO ${name}`);
  }
  await admin.query("SELECT pg_advisory_unlock(hashtext('template'))");
  return name;
}

/** A new database on the Postgres that all of this checkout's tests share. The last to drop theirs stops it. */
export async function createTestDatabase({ migrated = true } = {}): Promise<TestDatabase> {
  const server = await holdPostgres(join(packageRoot(), "node_modules", ".cache", "millwright-tests"));
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  try {
    await withConnection(server.url, async (admin) => {
      const template = migrated ? await ensureTemplate(admin, server.url) : "template0";
      await admin.query(`CREATE DATABASE ${name} TEMPLATE ${template}`);
    });
  } catch (error) {
    await server.release();
    throw error;
  }
  return {
    url: urlOf(server.url, name),
    drop: () =>
      withConnection(server.url, (admin) => admin.query(`DROP DATABASE ${name} WITH (FORCE)`)).finally(server.release),
  };
}
