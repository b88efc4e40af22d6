import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type pg from "pg";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { keepConnected } from "@/server/platform/db/keep-connected";
import { connect } from "@/server/platform/db/pool";
import { type Cluster, DATABASE_USER, openCluster, readClusterFile } from "./cluster";
import { findPostmaster, startPostmaster, stopPostmaster } from "./postmaster";

/** Every command that uses the server shares this lock. Postgres frees a killed command's share by itself. */
const IN_USE = "hashtext('millwright:postgres-in-use')";
const PATIENCE_MS = 60_000;
const MAX_FAILED_STARTS = 8;

export interface HeldPostgres {
  url: string;
  release(): Promise<void>;
}

/**
 * Starts the home's private Postgres, or joins the one that is running, and starts it again if it dies.
 * The last holder to release it stops it.
 */
export async function holdPostgres(home: string): Promise<HeldPostgres> {
  const cluster = openCluster(home);
  let port = 0;
  const connection = await keepConnected({
    async open() {
      const client = await joinOrStart(cluster);
      port = client.port;
      return client;
    },
  });
  return { url: urlOf(cluster, port), release: () => connection.close().then(() => stopIfUnused(cluster)) };
}

export function urlOf({ password }: Cluster, port: number): string {
  return `postgresql://${DATABASE_USER}:${password}@127.0.0.1:${port}/postgres?sslmode=disable`;
}

async function joinOrStart(cluster: Cluster): Promise<pg.Client> {
  const deadline = Date.now() + PATIENCE_MS;
  let failedStarts = 0;
  let refusal: string | undefined;
  while (failedStarts < MAX_FAILED_STARTS && Date.now() < deadline) {
    const running = findPostmaster(cluster);
    if (running && !running.ready) {
      await setTimeout(20);
      continue;
    }
    if (running) {
      try {
        const client = await connect(urlOf(cluster, running.port));
        // Waits while the last holder is stopping the server, and then fails with it.
        await client.query(`SELECT pg_advisory_lock_shared(${IN_USE})`);
        return client;
      } catch (error) {
        refusal = messageOf(error);
      }
    }
    // Postgres itself knows best whether the lock file is stale, so let it try.
    if (!(await startPostmaster(cluster))) await setTimeout(100 * ++failedStarts);
  }
  const lastWords = readClusterFile(cluster, "log").match(/(?:FATAL|PANIC):\s+(.*)(?![\s\S]*(?:FATAL|PANIC):)/)?.[1];
  throw new MillwrightError(
    "unavailable",
    `The private database did not start: ${refusal ?? lastWords ?? "it timed out"}. See ${join(cluster.folder, "log")}.`,
  );
}

async function stopIfUnused(cluster: Cluster): Promise<void> {
  const running = findPostmaster(cluster);
  // A server that takes no connection is being stopped by another command, or started by one that will hold it.
  const client = running && (await connect(urlOf(cluster, running.port)).catch(() => undefined));
  if (!client) return;
  const answer = await client.query(`SELECT pg_try_advisory_lock(${IN_USE}) AS last`).catch(() => undefined);
  if (answer?.rows[0].last) await stopPostmaster(cluster);
  await client.end();
}
