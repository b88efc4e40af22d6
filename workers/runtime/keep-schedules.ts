import { setTimeout as sleep } from "node:timers/promises";
import { logger } from "@/server/platform/logger";
import { enqueue } from "@/server/platform/queue/queues";
import type { ShortJob } from "./define-job";
import { isMeantFor, type ThisWorker } from "./route-job";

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
export function keepSchedules(
  worker: ThisWorker,
  jobs: Record<string, ShortJob>,
  runHere: (name: string) => unknown,
  signal: AbortSignal,
): void {
  for (const [name, { schedule }] of Object.entries(jobs)) {
    if (!schedule || !isMeantFor(worker, schedule)) continue;
    const { everySeconds = 0, atStart, atStop, onEachWorker } = schedule;
    const everyMs = everySeconds * 1_000;
    const start = (onceInMs = 0): unknown =>
      onEachWorker ? runHere(name) : enqueue("short", [{ name, data: { payload: "{}" }, onceInMs }]);
    if (atStart) start();
    if (atStop) signal.addEventListener("abort", () => start());
    if (everyMs > 0) void repeat(everyMs, signal, () => start(everyMs * 0.8));
  }
}
