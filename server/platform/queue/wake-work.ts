import type { RunEvent } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import { taskKey } from "@/server/core/run/task";
import { logger } from "../logger";
import { queue } from "./queues";

/** All that a job carries. The work itself is in the log, so losing or repeating a job loses nothing. */
export interface WorkRef {
  runId: string;
  key: string;
}

export function enqueueWork(jobs: readonly (WorkRef & { delay?: number })[]): void {
  if (jobs.length === 0) return;
  queue("work")
    .addBulk(
      jobs.map(({ delay, ...data }) => ({
        name: "work",
        data,
        opts: { delay, removeOnComplete: true, removeOnFail: true },
      })),
    )
    .catch((err) => logger.warn({ err }, "Work could not be queued, so the next sweep will find it"));
}

/** Wakes a worker for each piece of work that these events made due. */
export function wakeWork(run: Run, events: readonly (RunEvent & { at: number })[]): void {
  const jobs = events.flatMap(({ type, data, at }) => {
    if (type === "work.requested") return [{ runId: run.id, key: taskKey(data.task) }];
    if (type === "work.delayed")
      return [{ runId: run.id, key: data.key, delay: Math.max(0, Math.ceil(data.until - at)) }];
    return type === "work.retried" ? [{ runId: run.id, key: data.key }] : [];
  });
  enqueueWork(jobs.filter(({ key }) => run.work[key]));
}
