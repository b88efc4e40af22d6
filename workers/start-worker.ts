import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sendScribeWhereDue } from "@/server/lessons/send-scribe";
import { sendNotifications } from "@/server/notifications/send-notifications";
import { listen } from "@/server/platform/db/listen";
import { ENDED_CHANNEL } from "@/server/platform/log/watch";
import { logger } from "@/server/platform/logger";
import { LEASE_MS, orphanedWork } from "@/server/platform/queue/leases";
import { queue } from "@/server/platform/queue/queues";
import { enqueueWork, type WorkRef } from "@/server/platform/queue/wake-work";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { stopStoppables } from "./jobs/environment/stoppable";
import { watchForges } from "./jobs/forge/watch-forges";
import { forgetDeadNeighbours, forgetWorkers, heartbeat } from "./jobs/lease/heartbeat";
import { type RunningJob, runJob } from "./jobs/lease/run-job";
import { takeLease } from "./jobs/lease/take-lease";
import { perform } from "./jobs/perform";
import { serveErrands } from "./jobs/route/serve-errands";
import { serveWork } from "./jobs/route/serve-work";
import { sweepSandboxes } from "./sandbox/sweep";

/** Most work waits on a model, so a worker holds much at once; gate slots bound what needs its cores. */
const MAX_WORK = 256;
const BEAT_MS = LEASE_MS / 3;
const SCRIBE_MS = 30_000;
const SWEEP_DISK_MS = 5 * 60_000;
/** How long a stopping worker waits for replies that it is paying for. */
const DRAIN_MS = 8_000;

async function repeat(everyMs: number, signal: AbortSignal, chore: () => Promise<unknown>): Promise<void> {
  while (await sleep(everyMs, true, { signal }).catch(() => false)) {
    await chore().catch((err) => signal.aborted || logger.warn({ err }, "A worker's chore failed"));
  }
}

/** Queues again the work whose job was lost or whose worker died. This is the only polling, and it is off the normal path. */
async function sweepWork(graceMs: number): Promise<void> {
  const orphans = await orphanedWork(graceMs);
  if (orphans.length === 0 || (await isEverythingPaused())) return;
  if ((await queue("work").getWaitingCount()) < MAX_WORK) enqueueWork(orphans);
}

/** Only a worker that stays takes on the `scribe`, so that no command pays or waits for it unasked. */
export async function startWorker({ scribe = false } = {}): Promise<{ stop(): Promise<void> }> {
  const id = randomUUID();
  const running = new Map<string, RunningJob>();
  const stopping = new AbortController();
  const beat = heartbeat(id);
  const renew = async (): Promise<void> => {
    for (const lost of await beat([...running.keys()])) running.get(lost)?.abort();
  };

  async function take({ data }: { data: WorkRef }): Promise<void> {
    if (data.key === "scribe" && !scribe) return;
    if (stopping.signal.aborted || (await isEverythingPaused())) return;
    const lease = await takeLease(data, { id, holds: (workId) => running.has(workId) });
    if (!lease) return;
    const job = runJob(lease, perform);
    running.set(lease.work.id, job);
    if (stopping.signal.aborted) job.drain();
    await job.ended;
    if (running.get(lease.work.id) === job) running.delete(lease.work.id);
  }

  await forgetDeadNeighbours();
  await renew();
  const unlisten = await listen({ channel: ENDED_CHANNEL, onNotify: (workId) => running.get(workId)?.abort() });
  await queue("work").waitUntilReady();
  const consumers = [await serveWork(MAX_WORK, take), await serveErrands(id)];
  await sweepWork(0);
  const forges = await watchForges();
  const { signal } = stopping;
  const chores = [
    sweepSandboxes().catch((err) => logger.warn({ err }, "Sandboxes were not swept")),
    repeat(BEAT_MS, signal, renew),
    repeat(BEAT_MS / 3, signal, () => sweepWork(BEAT_MS)),
    repeat(BEAT_MS, signal, sendNotifications),
    scribe && repeat(SCRIBE_MS, signal, sendScribeWhereDue),
    repeat(SWEEP_DISK_MS, signal, sweepSandboxes),
  ];

  return {
    async stop() {
      stopping.abort();
      for (const job of running.values()) job.drain();
      const deadline = setTimeout(() => running.forEach((job) => void job.abort()), DRAIN_MS);
      await forges.stop();
      chores.push(stopStoppables());
      await Promise.allSettled([...consumers.map((consumer) => consumer.close()), ...chores]);
      clearTimeout(deadline);
      unlisten();
      await forgetWorkers([id]).catch(() => undefined);
    },
  };
}
