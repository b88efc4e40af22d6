import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "bullmq";
import { listen } from "@/server/platform/db/listen";
import { CANCEL_CHANNEL } from "@/server/platform/log/watch";
import { LEASE_MS } from "@/server/platform/queue/leases";
import { CLOSE_MS, consume } from "@/server/platform/queue/queues";
import { LEASED } from "@/server/platform/queue/wake-jobs";
import { isDiskFull } from "@/workers/sandbox/store/disk-room";
import { untilDiscarded } from "@/workers/sandbox/with-sandbox";
import type { Catalogue } from "./define-job";
import { forgetDeadNeighbours, forgetWorkers, heartbeat } from "./heartbeat";
import { keepSchedules, repeat } from "./keep-schedules";
import type { Duty } from "./route-job";
import { MAX_LEASES, serveLeasedWork } from "./serve-leased-work";
import { serveShortJobs } from "./serve-short-jobs";

/** A disk that was full for a moment spoils the work under way too, so it is looked at this often. */
const WATCH_DISK_MS = 100;
/** How long a stopping worker waits, unless told otherwise, for replies that it is paying for. */
const DRAIN_MS = 8_000;
/** How long it waits for short jobs. One that takes longer, such as a first clone, then goes to another worker. */
const FINISH_MS = 8_000;

export interface RunningWorker {
  stop(drainMs?: number): Promise<void>;
}

/** The kernel: takes the catalogue's jobs from the queues, holds their leases, and keeps their schedules. */
export async function runWorker(catalogue: Catalogue, duty: Duty): Promise<RunningWorker> {
  const worker = { id: randomUUID(), duty };
  const leased = serveLeasedWork(worker, catalogue);
  const short = serveShortJobs(worker, catalogue.short);
  const serve = (job: Job): Promise<void> => (job.name === LEASED ? leased : short).serve(job);
  const [stopping, stopped] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stopping.signal);

  const beat = heartbeat(worker.id);
  async function renewLeases(): Promise<void> {
    // A copy, since the answer says nothing of a job that takes the same work meanwhile.
    const held = new Map(leased.running);
    for (const lost of await beat([...held.keys()])) held.get(lost)?.abort();
  }

  await forgetDeadNeighbours();
  const unlisten = await listen({
    channel: CANCEL_CHANNEL,
    onNotify(id) {
      leased.running.get(id)?.abort();
      short.cancel(id);
    },
  });
  await renewLeases();
  const renewing = repeat(LEASE_MS / 3, stopped.signal, renewLeases);
  const [own, ...shared] = await Promise.all([
    // There is room for short jobs even when passed work has taken every lease.
    consume(`worker-${worker.id}`, 2 * MAX_LEASES, serve),
    // Woken jobs wait on forges and channels, and those that hang must leave room for the rest.
    ...(duty === "answers" ? [] : [consume("work", MAX_LEASES, serve), consume("short", MAX_LEASES, serve)]),
  ]);
  keepSchedules(worker, catalogue.short, short.runHere, stopping.signal);
  void repeat(WATCH_DISK_MS, stopped.signal, () => leased.running.size > 0 && isDiskFull());

  return {
    async stop(drainMs = DRAIN_MS) {
      stopping.abort();
      // These close first, or this worker would take the work that it hands back.
      const closed = shared.map((consumer) => consumer.close());
      await Promise.all([leased.drain(drainMs), short.stop("unawaited", FINISH_MS)]);
      // Awaited jobs end last, since pages count on a worker for as long as it has a heartbeat.
      closed.push(own.close());
      await short.stop("all", FINISH_MS);
      // A queue that never hears of the last jobs repeats them, which is harmless.
      await Promise.race([Promise.all(closed), sleep(CLOSE_MS, null, { ref: false })]);
      stopped.abort();
      await Promise.all([renewing, untilDiscarded()]);
      unlisten();
      await forgetWorkers([worker.id]).catch(() => undefined);
    },
  };
}
