import type pg from "pg";
import { MillwrightError } from "@/server/core/errors";
import type { Work } from "@/server/core/work/state";
import type { Worker } from "../db/generated/client";
import { pool } from "../db/pool";
import type { WorkRef } from "./wake-jobs";

/** A worker's heartbeat renews all its leases, at a third of their length. */
export const LEASE_MS = 9_000;
const LEASE = `interval '${LEASE_MS} milliseconds'`;
/** Nobody could renew a lease while Postgres was down, so after its start every worker gets time for one beat. */
const IS_LIVE = `(w."seenAt" > now() - ${LEASE} OR pg_postmaster_start_time() > now() - ${LEASE} / 2)`;
/** A heartbeat cannot name work that was leased since the one before. */
const HOLDS = (work: string, leasedAt: string): string =>
  `${IS_LIVE} AND (${work} = ANY(w.holding) OR ${leasedAt} > w."seenAt" - ${LEASE})`;

export async function isLeased(client: pg.PoolClient, { id, lease }: Work): Promise<boolean> {
  if (!lease) return false;
  const { rowCount } = await client.query(`SELECT FROM "Worker" w WHERE w.id = $1 AND ${HOLDS("$2", "$3")}`, [
    lease.worker,
    id,
    new Date(lease.at),
  ]);
  return rowCount === 1;
}

/** Work that nobody is doing, although its job should have come: the job was lost, or its worker has died. */
export async function orphanedWork(): Promise<WorkRef[]> {
  const { rows } = await pool().query<WorkRef>(
    `SELECT k."runId", k.key FROM "Work" k
     WHERE (k.status = 'waiting' AND k."dueAt" <= now() - ${LEASE} / 3)
        OR (k.status = 'running' AND NOT EXISTS (SELECT FROM "Worker" w WHERE w.id = k.worker AND ${HOLDS("k.id", 'k."dueAt"')}))
     ORDER BY k."dueAt" LIMIT 1000`,
  );
  return rows;
}

/** The one with the latest heartbeat comes first. */
export async function liveWorkers(): Promise<Worker[]> {
  const live = `SELECT * FROM "Worker" WHERE "seenAt" > now() - ${LEASE} ORDER BY "seenAt" DESC`;
  return (await pool().query<Worker>(live)).rows;
}

/** The worker that is surest to be there. They beat in turn, so this also spreads jobs among them. */
export async function pickWorker(except: readonly string[]): Promise<string | undefined> {
  return (await liveWorkers()).find(({ id }) => !except.includes(id))?.id;
}

export async function requireWorker(): Promise<void> {
  if ((await liveWorkers()).length > 0) return;
  throw new MillwrightError("unavailable", "No worker is running. Start one with `millwright worker`, and try again.");
}
