import { setTimeout as sleep } from "node:timers/promises";
import { pool } from "@/server/platform/db/pool";
import { LEASE_MS } from "@/server/platform/queue/leases";
import { queue } from "@/server/platform/queue/queues";
import { enqueueWork, type WorkRef } from "@/server/platform/queue/wake-jobs";
import { childrenOf, commandOf } from "../support/processes";
import type { SmallDisk } from "../support/small-disk";
import type { Cluster, ClusterWorker } from "./cluster";
import type { ChaosModel } from "./model";

/** What one fault works with. */
export interface Stage {
  cluster: Cluster;
  model: ChaosModel;
  /** From the seed, between 0 and 1: how long it lasts, or which way it goes. */
  luck: number;
  until<T>(ask: () => Promise<T | undefined | false> | T | undefined | false): Promise<T>;
  /** Waits for work in flight, and for other faults of that part to end. */
  take(part: "web" | "postgres" | "model"): Promise<void>;
  /** The same for a worker that holds work. */
  takeWorker(): Promise<ClusterWorker>;
  /** The harm is done, so the next fault may begin. */
  landed(): void;
}

async function kill({ cluster, until, take, landed }: Stage, part: "web" | "postgres"): Promise<void> {
  await take(part);
  const pid = await until(() => cluster.pidOf(part));
  process.kill(pid, "SIGKILL");
  landed();
  await until(() => (cluster.pidOf(part) ?? pid) !== pid);
  await until<unknown>(() => (part === "web" ? cluster.api.views.runs.query({ limit: 1 }) : pool().query("SELECT")));
}

async function fill({ luck, landed }: Stage, disk: SmallDisk | undefined): Promise<void> {
  try {
    await disk?.fill();
    landed();
    // Whatever is freed meanwhile is taken too.
    for (let left = 1_000 + 4_000 * luck; left > 0; left -= 100) await sleep(100).then(disk?.fill);
  } finally {
    await disk?.free();
  }
}

/** As systemd would: a worker does not start while the database is down. */
function restart({ until }: Stage, worker: ClusterWorker): Promise<unknown> {
  return until(() => worker.start().then(() => true));
}

/** Each resolves when its part is whole again. */
export const FAULTS = {
  async "kill-worker"(stage) {
    const worker = await stage.takeWorker();
    const ended = worker.end("SIGKILL");
    stage.landed();
    await ended;
    // Sometimes its successor takes the work back, and sometimes the other worker, once the leases lapse.
    await sleep(stage.luck < 0.5 ? 0 : LEASE_MS + 3_000);
    await restart(stage, worker);
  },

  async "freeze-worker"({ takeWorker, landed, luck }) {
    const { child } = await takeWorker();
    child?.kill("SIGSTOP");
    landed();
    await sleep(LEASE_MS + 1_500 + 3_000 * luck);
    child?.kill("SIGCONT");
  },

  async "stop-worker"(stage) {
    const worker = await stage.takeWorker();
    const ended = worker.end("SIGTERM");
    stage.landed();
    const code = await ended;
    if (code !== 0) stage.cluster.crashes.push(`${worker.name} answered SIGTERM with exit code ${code}.`);
    await restart(stage, worker);
  },

  async "kill-sandbox"({ cluster, until, landed }) {
    await until(() => {
      const children = cluster.workers.flatMap(({ child }) => childrenOf(child?.pid));
      const sandbox = children.find((pid) => commandOf(pid).startsWith("bwrap "));
      return sandbox !== undefined && process.kill(sandbox, "SIGKILL");
    });
    landed();
  },

  "kill-web": (stage) => kill(stage, "web"),
  "kill-postgres": (stage) => kill(stage, "postgres"),

  async "empty-queue"({ take, until, landed }) {
    await take("postgres");
    // A job waits for a millisecond, so they are dammed up until there is one to lose.
    const work = await until(() => queue("work"));
    await until(() => work.pause().then(() => true));
    await until(async () => (await work.count()) > 0);
    for (const each of [work, await queue("short")])
      await until(() => each.obliterate({ force: true }).then(() => true));
    landed();
  },

  async "repeat-jobs"({ take, until, landed }) {
    await take("postgres");
    const latest = `SELECT "runId", key FROM "Work" ORDER BY status = 'running' DESC, "requestedAt" DESC LIMIT 20`;
    const { rows } = await until(() => pool().query<WorkRef>(latest));
    enqueueWork([...rows, ...rows, ...rows]);
    landed();
  },

  async "cut-stream"({ take, until, model, luck, landed }) {
    await take("model");
    let cut = false;
    void model.cutNext(luck < 0.5 ? true : "cleanly").then(() => (cut = true));
    await until(() => cut);
    landed();
  },

  "fill-worker-disk": async (stage) => fill(stage, (await stage.takeWorker()).disk),

  async "fill-postgres-disk"(stage) {
    await stage.take("postgres");
    // Without room for a table Postgres refuses writes. Without room for its next log file, it crashes.
    const crash = stage.luck > 0.5 && sleep(1_000).then(() => pool().query("SELECT pg_switch_wal()"));
    await Promise.all([fill(stage, stage.cluster.postgresDisk), Promise.allSettled([crash])]);
    await stage.until(() => pool().query("SELECT"));
  },
} satisfies Record<string, (stage: Stage) => Promise<void>>;

export type FaultKind = keyof typeof FAULTS;
