import type { StoredRun } from "./check-runs";
import type { Injected } from "./inject-faults";

export interface Resumption {
  ms: number;
  /** No fault of Postgres, the queue or another worker came in between. */
  alone: boolean;
}

/** For each killed worker, the time until the last work that it held was leased again or was no longer wanted. */
export function timeResumptions(runs: StoredRun[], faults: Injected[]): Resumption[] {
  const lastReleased = new Map<string | undefined, number>();
  for (const { events } of runs) {
    const holders = new Map<string, string>();
    for (const { type, data, at } of events) {
      if (type !== "work.started" && type !== "work.delayed" && type !== "work.ended") continue;
      const holder = holders.get(data.key);
      if (holder) lastReleased.set(holder, Math.max(at, lastReleased.get(holder) ?? 0));
      if (type === "work.started") holders.set(data.key, data.worker);
      else holders.delete(data.key);
    }
  }
  return faults.flatMap((death) => {
    const resumed = lastReleased.get(death.worker) ?? 0;
    if (death.kind !== "kill-worker" || resumed <= death.from) return [];
    const hinders = ({ part, worker, from, to }: Injected): boolean =>
      (part === "postgres" || (worker !== undefined && part !== death.part)) && from < resumed && to > death.from;
    return { ms: resumed - death.from, alone: !faults.some(hinders) };
  });
}
