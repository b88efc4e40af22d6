import pg from "pg";
import { MillwrightError } from "@/server/core/errors";
import { untilClosed } from "./close-database";

export function databaseUrl(): string {
  const url = process.env.DATABASE_URL;
  if (!url)
    throw new MillwrightError("unavailable", "No database is set. Run `millwright start`, or set DATABASE_URL.");
  return url;
}

function connectionSettings(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    application_name: "millwright",
    options: "-c timezone=UTC",
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

// An unheard "error" event ends the process. Whoever next uses the connection gets the error from its query.
function ignore(): void {}

export function pool(): pg.Pool {
  return namedPool("pool", { max: 20, connectionTimeoutMillis: 30_000 });
}

/** A pool apart from the shared one, for queries that must not wait behind others. */
export function namedPool(name: string, settings: pg.PoolConfig): pg.Pool {
  return untilClosed(
    name,
    () =>
      new pg.Pool({ ...connectionSettings(databaseUrl()), ...settings })
        .on("error", ignore)
        .on("connect", (client) => client.on("error", ignore)),
    (open) => open.end(),
  );
}

/** A connection outside the pool, for what lasts as long as a session: LISTEN and advisory locks. */
export async function connect(url: string): Promise<pg.Client> {
  const client = new pg.Client({ ...connectionSettings(url), connectionTimeoutMillis: 10_000 }).on("error", ignore);
  try {
    await client.connect();
    return client;
  } catch (error) {
    await client.end();
    throw error;
  }
}
