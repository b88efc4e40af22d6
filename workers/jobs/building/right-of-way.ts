import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "@/workers/runtime/leased-job";

/** So that coders who keep starting cannot hold the gates up. */
const MAX_WAIT_MS = 200;
/** A request leaves a few turns of the event loop after its call begins. */
const SEND_MS = 10;

const starting = new Set<Promise<unknown>>();

/**
 * A submission starts its gates, its review and its dependents' coders all at once. Only the coders are on the
 * critical path, so a run's other work waits until their first requests have left.
 */
export async function withRightOfWay(job: Job, perform: (job: Job) => Promise<void>): Promise<void> {
  if (job.task.kind !== "code") {
    if (starting.size > 0) await Promise.race([Promise.all(starting), sleep(MAX_WAIT_MS)]);
    return perform(job);
  }
  let onStarted = (): void => {};
  const started = new Promise((resolve) => (onStarted = () => setTimeout(resolve, SEND_MS)));
  starting.add(started);
  void started.then(() => starting.delete(started));
  function beginCall(): () => void {
    onStarted();
    return job.beginCall();
  }
  return perform({ ...job, beginCall }).finally(onStarted);
}
