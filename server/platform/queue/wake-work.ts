import type { JobsOptions } from "bullmq";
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

const REQUEUE_MS = 2_000;

export function enqueueWork(jobs: readonly (WorkRef & Pick<JobsOptions, "delay" | "deduplication">)[]): void {
  if (jobs.length === 0) return;
  queue("work")
    .addBulk(
      jobs.map(({ delay, deduplication, ...data }) => ({
        name: "work",
        data,
        opts: { delay, deduplication, removeOnComplete: true, removeOnFail: true },
      })),
    )
    .catch((err) => logger.warn({ err }, "Work could not be queued, so the next sweep will find it"));
}

/** Every worker sweeps, and under load all find the same late work. Each repeat would queue for its run's lock. */
export function requeueWork(orphans: readonly WorkRef[]): void {
  enqueueWork(
    orphans.map((each) => ({ ...each, deduplication: { id: `${each.runId} ${each.key}`, ttl: REQUEUE_MS } })),
  );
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
