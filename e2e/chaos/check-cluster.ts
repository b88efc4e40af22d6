import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pool } from "@/server/platform/db/pool";
import { PROJECTIONS } from "@/server/platform/projections/rebuild";
import { commandOf, sandboxProcesses } from "../support/processes";
import type { Broken } from "./check-runs";
import type { Cluster } from "./cluster";
import { keepTrying } from "./keep-trying";

/** Workspaces are removed off the critical path. */
const CLEAR_UP_MS = 60_000;

function leftovers({ folder, workers }: Cluster): string[] {
  const workspaces = workers.flatMap(({ home }) =>
    ["live", "locks"].flatMap((store) => {
      const path = join(home, "sandboxes", store);
      return readdirSync(path).map((name) => join(path, name));
    }),
  );
  return [...workspaces, ...sandboxProcesses(folder).map((pid) => `${pid} ${commandOf(pid).slice(0, 80)}`)];
}

async function readProjections(): Promise<string[]> {
  const tables = PROJECTIONS.map((table) => `SELECT '${table} ' || to_jsonb(t)::text AS row FROM "${table}" t`);
  return (await pool().query(tables.join(" UNION ALL "))).rows.map(({ row }) => row);
}

async function changedByRebuild(cluster: Cluster): Promise<string[]> {
  const before = new Set(await readProjections());
  const { exitCode, stderr } = await cluster.run(["rebuild"]);
  if (exitCode !== 0) return [stderr];
  return [...(await readProjections()).filter((row) => !before.delete(row)), ...before];
}

/** For when every run is over. It stops the workers. */
export async function checkCluster(cluster: Cluster): Promise<Broken[]> {
  await keepTrying(AbortSignal.timeout(CLEAR_UP_MS), () => leftovers(cluster).length === 0).catch(() => undefined);
  const left = leftovers(cluster);
  await Promise.all(cluster.workers.map((worker) => worker.end("SIGINT")));
  return Object.entries({
    "no sandbox or workspace is left": left,
    "no worker crashes": cluster.crashes,
    "projections equal a rebuild": await changedByRebuild(cluster),
  }).flatMap(([invariant, wrong]) => (wrong.length > 0 ? { invariant, detail: wrong.join("\n") } : []));
}
