import { MillwrightError, messageOf } from "@/server/core/errors";
import { closeDatabase } from "@/server/platform/db/close-database";
import { connect } from "@/server/platform/db/pool";
import { homeDir } from "@/server/platform/paths";
import { upgradeDatabase } from "@/server/platform/projections/upgrade-database";
import { checkHome } from "./check-home";
import { type HeldPostgres, holdPostgres } from "./postgres/hold-postgres";

async function reachOutsideDatabase(url: string): Promise<void> {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new MillwrightError("invalid", "DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE.");
  }
  try {
    await (await connect(url)).end();
  } catch (error) {
    throw new MillwrightError(
      "unavailable",
      `Cannot use the database that DATABASE_URL names: ${messageOf(error)}. ` +
        "Correct it, or unset it to use a private database.",
    );
  }
}

/** Makes DATABASE_URL name a running database until `release`: the one that it names, or the home's private one. */
export async function reachDatabase(): Promise<HeldPostgres> {
  checkHome();
  const outside = process.env.DATABASE_URL;
  if (outside) {
    await reachOutsideDatabase(outside);
    return { url: outside, release: closeDatabase };
  }
  const server = await holdPostgres(homeDir());
  process.env.DATABASE_URL = server.url;
  return {
    url: server.url,
    async release() {
      await closeDatabase().finally(server.release);
      delete process.env.DATABASE_URL;
    },
  };
}

/** The same, with the schema and the projections up to date. */
export async function openDatabase(): Promise<HeldPostgres> {
  const database = await reachDatabase();
  try {
    await upgradeDatabase();
    return database;
  } catch (error) {
    await database.release();
    throw error;
  }
}

/** Releases the database when the task has ended, however it ends. */
export async function withDatabase<T>(opening: Promise<HeldPostgres>, task: () => Promise<T>): Promise<T> {
  const database = await opening;
  return task().finally(database.release);
}
