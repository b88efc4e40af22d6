import type pg from "pg";
import type { MonthSpending } from "@/server/core/work/budgets";
import type { WorkOwner } from "@/server/core/work/state";

// These limits span runs, so the run's own lock is not enough. Each lock lasts until the reservation is committed.
async function lock(client: pg.PoolClient, name: string): Promise<void> {
  await client.query("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", [name]);
}

export function hasMonthBudget(policy: WorkOwner["policy"]): boolean {
  return policy !== undefined && (policy.monthTokens !== null || policy.monthUsd !== null);
}

/** Null where the project has no budget for the month. */
export async function monthSpending(
  client: pg.PoolClient,
  { projectId, policy }: WorkOwner,
): Promise<MonthSpending | null> {
  if (!hasMonthBudget(policy)) return null;
  await lock(client, `month:${projectId}`);
  const { rows } = await client.query<MonthSpending>(
    `SELECT (SELECT json_build_object('tokens', coalesce(sum(tokens), 0), 'usd', coalesce(sum(usd), 0))
             FROM "Spending" WHERE "projectId" = $1 AND day >= date_trunc('month', now() AT TIME ZONE 'UTC')) AS used,
            (SELECT json_build_object('tokens', coalesce(sum(tokens), 0), 'usd', coalesce(sum("costUsd"), 0))
             FROM "ModelCall" WHERE "projectId" = $1 AND open AND at > now() - interval '1 day') AS reserved`,
    [projectId],
  );
  return rows[0] ?? null;
}

/** A connection's limits hold across all workers. The `provider` column holds the connection, with its label. */
export async function providerHasRoom(
  client: pg.PoolClient,
  connection: string,
  { concurrency, requestsPerMinute }: { concurrency?: number; requestsPerMinute?: number } = {},
): Promise<boolean> {
  if (!concurrency && !requestsPerMinute) return true;
  await lock(client, `provider:${connection}`);
  const { rows } = await client.query<{ open: number; recent: number }>(
    `SELECT (SELECT count(*)::int FROM "ModelCall" WHERE provider = $1 AND open) AS open,
            (SELECT count(*)::int FROM "ModelCall" WHERE provider = $1 AND at > clock_timestamp() - interval '1 minute') AS recent`,
    [connection],
  );
  return rows.every(({ open, recent }) => open < (concurrency ?? Infinity) && recent < (requestsPerMinute ?? Infinity));
}
