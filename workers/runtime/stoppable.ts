import { MillwrightError } from "@/server/core/errors";
import { listen } from "@/server/platform/db/listen";
import { ENDED_CHANNEL } from "@/server/platform/log/watch";

const running = new Map<AbortController, Promise<unknown>>();

/** Runs a long task outside any run, until its `id` is announced as ended or the worker stops. */
export async function stoppable<T>(id: string, task: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  const unlisten = await listen({
    channel: ENDED_CHANNEL,
    onNotify: (ended) => ended === id && stop.abort(new MillwrightError("conflict", "It was stopped.")),
  });
  const result = task(stop.signal);
  running.set(stop, result);
  return result.finally(() => {
    running.delete(stop);
    unlisten();
  });
}

export async function stopStoppables(): Promise<void> {
  for (const stop of running.keys()) stop.abort(new MillwrightError("unavailable", "The worker stopped. Try again."));
  await Promise.allSettled(running.values());
}
