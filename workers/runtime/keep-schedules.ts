import { setTimeout as sleep } from "node:timers/promises";
import { logger } from "@/server/platform/logger";
import { enqueue } from "@/server/platform/queue/queues";
import type { ShortJob } from "./define-job";
import type { ShortJobRunner } from "./serve-short-jobs";

/** The one timer loop of a worker. */
export async function repeat(everyMs: number, signal: AbortSignal, task: () => unknown): Promise<void> {
  while (await sleep(everyMs, true, { signal }).catch(() => false)) {
    try {
      await task();
    } catch (err) {
      if (!signal.aborted) logger.warn({ err }, "A worker's own upkeep failed");
    }
  }
}

/**
 * Starts each scheduled job when it is due, until `signal` aborts. Every worker queues the instance's jobs, and the queue
 * keeps one for each period, so a schedule outlives any worker and any loss of the queue.
 */
export function keepSchedules(jobs: [string, ShortJob][], runner: ShortJobRunner, signal: AbortSignal): void {
  for (const [name, { schedule }] of jobs) {
    if (!schedule || schedule === "at-stop") continue;
    const everyMs = schedule.everySeconds * 1_000;
    const start = (onceInMs = 0): unknown =>
      schedule.onEachWorker ? runner.runHere(name) : enqueue("short", [{ name, data: { payload: "{}" }, onceInMs }]);
    if (schedule.atStart) start();
    void repeat(everyMs, signal, () => start(everyMs * 0.8));
  }
}
