import type { RunEvent } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import type { WorkEvent } from "@/server/core/work/events";
import { type AnyTask, taskKey, type WorkOwner } from "@/server/core/work/state";
import type { JobName, JobPayload } from "./jobs";
import { enqueue, type QueueTiming } from "./queues";

/** All that the queue carries of leased work. The work itself is in the log, so losing or repeating it loses nothing. */
export interface WorkRef {
  /** The id of its owner: a run, a chat or a scribe job. */
  runId: string;
  key: string;
}

/** The name under which leased work of any kind is queued. */
export const LEASED = "work";

/** A run's changes within this time reach its forge as one. */
export const FORGE_GATHER_MS = 500;

export function enqueueWork(work: readonly (WorkRef & QueueTiming)[]): void {
  const jobs = work.map(({ runId, key, ...timing }) => ({ name: LEASED, data: { runId, key }, ...timing }));
  enqueue("work", jobs);
}

/** Has some worker do a short job. With a delay, all the calls that come while it waits make one job. */
export function wakeJob<Name extends JobName>(name: Name, payload: JobPayload<Name>, delayMs = 0): void {
  // A little less than the delay, so that the job can wake itself again.
  const onceInMs = Math.floor(delayMs * 0.8);
  enqueue("short", [{ name, data: { payload: JSON.stringify(payload) }, delayMs, onceInMs }]);
}

/** Wakes a worker for each piece of work that these events made due. */
export function wakeWork(owner: WorkOwner, events: readonly (WorkEvent<AnyTask> & { at: number })[]): void {
  const work = events.flatMap(({ type, data, at }) => {
    if (type === "work.requested") return [{ runId: owner.id, key: taskKey(data.task) }];
    if (type === "work.delayed")
      return [{ runId: owner.id, key: data.key, delayMs: Math.max(0, Math.ceil(data.until - at)) }];
    return type === "work.retried" ? [{ runId: owner.id, key: data.key }] : [];
  });
  enqueueWork(work.filter(({ key }) => owner.work[key]));
}

/** Wakes the jobs that tell people and the forge what these events did to a run. */
export function wakeRunFollowers({ projectId, forge }: Run, events: readonly RunEvent[]): void {
  if (events.some(({ type }) => type === "inbox.opened")) wakeJob("notify-people", {});
  const isLinked = (forge.source || forge.pull) && !forge.finished;
  if (isLinked && events.some(({ type }) => type !== "turn")) wakeJob("sync-forge", { projectId }, FORGE_GATHER_MS);
}
