import { setTimeout as sleep } from "node:timers/promises";
import type { AnyJob } from "./job";

/** So that coders who keep starting cannot hold the gates up. */
const MAX_WAIT_MS = 200;
/** A request leaves a few turns of the event loop after its reservation. */
const SEND_MS = 10;

const starting = new Set<Promise<unknown>>();

/**
 * A submission starts its gates, its review and its dependents' coders all at once. Only the coders are on the
 * critical path, so the rest keeps off the worker's cores until their first requests have left.
 */
export async function giveWay(job: AnyJob): Promise<void> {
  if (job.task.kind === "code") {
    const started: Promise<unknown> = job.firstCall.then(() => sleep(SEND_MS)).then(() => starting.delete(started));
    starting.add(started);
  } else if (starting.size > 0) await Promise.race([Promise.all(starting), sleep(MAX_WAIT_MS)]);
}
