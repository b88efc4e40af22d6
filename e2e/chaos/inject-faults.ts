import { setTimeout as sleep } from "node:timers/promises";
import { pool } from "@/server/platform/db/pool";
import type { Cluster } from "./cluster";
import { FAULTS, type FaultKind, type Stage } from "./faults";
import { keepTrying } from "./keep-trying";
import type { ChaosModel } from "./model";

const LONGEST_GAP_MS = 3_000;

export interface Injected {
  kind: FaultKind;
  part?: string;
  /** The id in the leases of the worker that was hit. */
  worker?: string;
  from: number;
  to: number;
}

interface Options {
  cluster: Cluster;
  model: ChaosModel;
  kinds: FaultKind[];
  count: number;
  /** Each fault waits until the last has ended. */
  apart: boolean;
  random: () => number;
  signal: AbortSignal;
  onLanded(fault: Injected): void;
}

async function workersAtWork(): Promise<{ id: string; pid: number }[]> {
  const { rows } = await pool().query(
    `SELECT w.id, w.pid FROM "Worker" w JOIN "Work" k ON k.worker = w.id AND k.status = 'running'
     GROUP BY w.id ORDER BY count(*) DESC`,
  );
  return rows;
}

/** Deals the kinds like cards, so that each comes once before any comes again. Faults of different parts overlap. */
export async function injectFaults(options: Options): Promise<void> {
  const { cluster, model, random, signal } = options;
  const taken = new Set<string | undefined>();
  const until: Stage["until"] = (ask) => keepTrying(signal, ask);

  async function inject(fault: Injected, luck: number, onLanded: () => void): Promise<void> {
    function claim(part: string, worker?: string): boolean {
      if (taken.has(part)) return false;
      taken.add(part);
      Object.assign(fault, { part, worker });
      return true;
    }
    await FAULTS[fault.kind]({
      cluster,
      model,
      luck,
      until,
      take: async (part) => void (await until(async () => (await workersAtWork()).length > 0 && claim(part))),
      takeWorker: () =>
        until(async () => {
          for (const { id, pid } of await workersAtWork()) {
            const worker = cluster.workers.find(({ child }) => child?.pid === pid);
            if (worker && claim(worker.name, id)) return worker;
          }
          return false;
        }),
      landed() {
        fault.from = Date.now();
        options.onLanded(fault);
        onLanded();
      },
    });
    fault.to = Date.now();
    taken.delete(fault.part);
  }

  const ends: Promise<void>[] = [];
  const deck: FaultKind[] = [];
  try {
    while (ends.length < options.count) {
      if (deck.length === 0) deck.push(...options.kinds);
      const [kind] = deck.splice(Math.floor(random() * deck.length), 1) as [FaultKind];
      await sleep(random() * LONGEST_GAP_MS);
      await new Promise<void>((landed, failed) => {
        const ended = inject({ kind, from: 0, to: Infinity }, random(), options.apart ? () => {} : landed);
        ends.push(ended);
        ended.then(landed, failed);
      });
    }
  } finally {
    await Promise.allSettled(ends);
  }
  await Promise.all(ends);
}
