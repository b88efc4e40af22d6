import { availableParallelism, hostname } from "node:os";
import { version } from "@/package.json";
import { MillwrightError } from "@/server/core/errors";
import { namedPool, pool } from "@/server/platform/db/pool";
import { LEASE_MS } from "@/server/platform/queue/leases";
import { queue } from "@/server/platform/queue/queues";

/** Appends that wait for a lock can take up the whole shared pool, and a lost connection can stay silent for minutes. */
const OWN_CONNECTION = { max: 1, connectionTimeoutMillis: LEASE_MS, query_timeout: LEASE_MS };

export function gateSlots(): number {
  const given = process.env.MILLWRIGHT_GATE_SLOTS?.trim();
  if (!given) return availableParallelism();
  if (!/^[1-9]\d*$/.test(given))
    throw new MillwrightError("invalid", `MILLWRIGHT_GATE_SLOTS is "${given}". Set it to a whole number from 1.`);
  return Math.min(Number(given), 100_000);
}

/** Each beat renews the worker's leases, and answers with those that it no longer holds. */
export function heartbeat(id: string): (holding: string[]) => Promise<string[]> {
  const slots = gateSlots();
  let last = { cpu: process.cpuUsage(), at: performance.now() };
  return async (holding) => {
    const used = process.cpuUsage(last.cpu);
    const cpuPercent = (used.user + used.system) / 10 / Math.max(1, performance.now() - last.at);
    last = { cpu: process.cpuUsage(), at: performance.now() };
    const { rows } = await namedPool("heartbeat", OWN_CONNECTION).query<{ id: string }>(
      `WITH beat AS (
         INSERT INTO "Worker" (id, host, pid, version, "startedAt", "seenAt", "cpuPercent", "rssBytes", "gateSlots", holding)
         VALUES ($1, $2, $3, $4, now(), now(), $5, $6, $7, $8)
         ON CONFLICT (id) DO UPDATE SET "seenAt" = now(), "cpuPercent" = $5, "rssBytes" = $6, holding = $8
       )
       SELECT id FROM "Work" WHERE id = ANY($8) AND (status IN ('waiting', 'stopped') OR worker <> $1)`,
      [id, hostname(), process.pid, version, cpuPercent, process.memoryUsage.rss(), slots, holding],
    );
    return rows.map((row) => row.id);
  };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

export async function forgetWorkers(ids: string[]): Promise<void> {
  const { rows } = await pool().query<{ id: string }>(
    `DELETE FROM "Worker" WHERE id = ANY($1) OR "seenAt" < now() - interval '1 hour' RETURNING id`,
    [ids],
  );
  for (const { id } of rows) await (await queue(`worker-${id}`)).obliterate({ force: true });
}

/** A restart need not wait for its predecessor's leases to lapse. A wrong guess is safe, as tokens fence writes. */
export async function forgetDeadNeighbours(): Promise<void> {
  const { rows } = await pool().query<{ id: string; pid: number }>(`SELECT id, pid FROM "Worker" WHERE host = $1`, [
    hostname(),
  ]);
  await forgetWorkers(rows.filter(({ pid }) => !isAlive(pid)).map(({ id }) => id));
}
