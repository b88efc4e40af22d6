import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sendScribeWhereDue } from "@/server/lessons/send-scribe";
import { sendNotifications } from "@/server/notifications/send-notifications";
import { listen } from "@/server/platform/db/listen";
import { ENDED_CHANNEL } from "@/server/platform/log/watch";
import { logger } from "@/server/platform/logger";
import { LEASE_MS, orphanedWork } from "@/server/platform/queue/leases";
import { queue } from "@/server/platform/queue/queues";
import { enqueueWork, requeueWork, type WorkRef } from "@/server/platform/queue/wake-work";
import { fileDueBriefs } from "@/server/recurring/file-due-briefs";
import { clearPastMonthAlerts } from "@/server/runs/clear-budget-alerts";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { watchForges } from "./jobs/forge/watch-forges";
import { perform } from "./jobs/perform";
import { keepHouse } from "./jobs/upkeep/keep-house";
import { forgetDeadNeighbours, forgetWorkers, heartbeat } from "./runtime/heartbeat";
import { noteKey } from "./runtime/own-obstacle";
import { type RunningJob, runJob } from "./runtime/run-job";
import { serveErrands } from "./runtime/serve-errands";
import { serveWork } from "./runtime/serve-work";
import { takeLease } from "./runtime/take-lease";
import { isDiskFull } from "./sandbox/store/disk-room";
import { sweepSandboxes } from "./sandbox/store/sweep";
import { untilDiscarded } from "./sandbox/with-sandbox";

/** Most work waits on a model, so a worker holds much at once; gate slots bound what needs its cores. */
const MAX_WORK = 256;
const BEAT_MS = LEASE_MS / 3;
const SCRIBE_MS = 30_000;
const SWEEP_DISK_MS = 5 * 60_000;
const HOUSE_MS = 60_000;
const WATCH_DISK_MS = 100;
const MAKE_ROOM_MS = 5_000;
/** How long a stopping worker waits, unless told otherwise, for replies that it is paying for. */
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
  if ((await queue("work").getWaitingCount()) < MAX_WORK) requeueWork(orphans);
}

/** Only a worker that stays takes on the `scribe` and recurring briefs, so that no command pays for them unasked. */
export async function startWorker({ scribe = false } = {}): Promise<{ stop(drainMs?: number): Promise<void> }> {
  const id = randomUUID();
  const running = new Map<string, RunningJob>();
  const stopping = new AbortController();
  const drained = new AbortController();
  const beat = heartbeat(id);
  const renew = async (): Promise<void> => {
    // A copy, since the answer says nothing of a job that takes the same work meanwhile.
    const held = new Map(running);
    for (const lost of await beat([...held.keys()])) held.get(lost)?.abort();
  };

  async function take({ data }: { data: WorkRef }): Promise<void> {
    if (data.key === "scribe" && !scribe) return;
    if (stopping.signal.aborted) return enqueueWork([data]);
    if (await isEverythingPaused()) return;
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
  const [work, errands] = [await serveWork(MAX_WORK, take), await serveErrands(id)];
  await Promise.all([sweepWork(0), clearPastMonthAlerts()]);
  const forges = await watchForges();
  const { signal } = stopping;
  const renewing = repeat(BEAT_MS, drained.signal, renew);
  const chores = [
    sweepSandboxes().catch((err) => logger.warn({ err }, "Sandboxes were not swept")),
    repeat(BEAT_MS / 3, signal, () => sweepWork(BEAT_MS)),
    repeat(BEAT_MS, signal, sendNotifications),
    repeat(BEAT_MS, signal, noteKey),
    scribe && repeat(SCRIBE_MS, signal, sendScribeWhereDue),
    scribe && repeat(BEAT_MS, signal, fileDueBriefs),
    repeat(SWEEP_DISK_MS, signal, sweepSandboxes),
    repeat(HOUSE_MS, signal, () => keepHouse(signal)),
    repeat(HOUSE_MS, signal, clearPastMonthAlerts),
    repeat(WATCH_DISK_MS, signal, async () => running.size > 0 && isDiskFull()),
    repeat(MAKE_ROOM_MS, signal, async () => isDiskFull() && sweepSandboxes()),
  ];

  return {
    async stop(drainMs = DRAIN_MS) {
      stopping.abort();
      // First, or this worker would take the jobs that it hands back.
      chores.push(work.close().catch(() => undefined));
      for (const job of running.values()) job.drain();
      const deadline = setTimeout(() => running.forEach((job) => void job.abort()), drainMs);
      await forges.stop();
      await Promise.allSettled([...chores, ...Array.from(running.values(), ({ ended }) => ended)]);
      clearTimeout(deadline);
      // Last, since pages count on a worker for as long as it has a heartbeat.
      await errands.close();
      drained.abort();
      await Promise.all([renewing, untilDiscarded()]);
      unlisten();
      await forgetWorkers([id]).catch(() => undefined);
    },
  };
}
