import type { Job } from "bullmq";
import PQueue from "p-queue";
import { isStalled } from "@/server/core/work/retry";
import { changeOwner } from "@/server/platform/log/change-owner";
import { loadOwner } from "@/server/platform/log/load-owner";
import { isLeased } from "@/server/platform/queue/leases";
import { enqueueWork, type WorkRef } from "@/server/platform/queue/wake-jobs";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { type Catalogue, parsePayload } from "./define-job";
import type { LeasedJob } from "./leased-job";
import { ownObstacle } from "./own-obstacle";
import { isMeantFor, passOn, type ThisWorker } from "./route-job";
import { type RunningJob, runJob } from "./run-job";
import { takeLease } from "./take-lease";

/** Most work waits on a model, so a worker holds much at once. Gate slots bound what needs its cores. */
export const MAX_LEASES = 256;
/** How long work may find no worker before it says why. */
const PATIENCE_MS = 15_000;

interface LeasedWork {
  /** By the id of the work. */
  running: ReadonlyMap<string, RunningJob>;
  serve(job: Job): Promise<void>;
  /** Hands all work back, giving calls that are being paid for `drainMs` to end. */
  drain(drainMs: number): Promise<void>;
}

/** Work that nobody takes shows why, and in time reaches the inbox. It stays due, for whichever worker can do it. */
async function explainWait({ runId, key }: WorkRef, reason: string): Promise<void> {
  const seen = (await loadOwner(runId)).work[key];
  if (!seen || isStalled(seen) || Date.now() < seen.requestedAt + PATIENCE_MS) return;
  await changeOwner({
    id: runId,
    async decide({ work: { [key]: work } }, { client, at }) {
      if (!work || at < (work.delay?.until ?? work.requestedAt) + PATIENCE_MS || (await isLeased(client, work)))
        return [];
      return [{ type: "work.delayed", data: { key, reason, until: at, fault: true } }];
    },
  });
}

export function serveLeasedWork(worker: ThisWorker, { leased: jobs, leasedObstacle }: Catalogue): LeasedWork {
  const running = new Map<string, RunningJob>();
  /** Also holds work whose lease is still being taken, which a stopping worker must hand back too. */
  const taken = new PQueue();
  let isDraining = false;

  async function take(ref: WorkRef, definition: LeasedJob): Promise<void> {
    if (isDraining) return enqueueWork([ref]);
    if (await isEverythingPaused()) return;
    const lease = await takeLease(ref, { id: worker.id, holds: (workId) => running.has(workId) });
    if (!lease) return;
    const job = runJob(lease, async (leased) => {
      parsePayload(leased.task.kind, definition, leased.task);
      await definition.run(leased);
    });
    running.set(lease.work.id, job);
    if (isDraining) job.drain();
    await job.ended;
    if (running.get(lease.work.id) === job) running.delete(lease.work.id);
  }

  return {
    running,
    async serve(job) {
      const ref: WorkRef = { runId: job.data.runId, key: job.data.key };
      // A work's key starts with its kind.
      const definition = jobs[ref.key.split(":")[0] as string];
      const canTake = definition && isMeantFor(worker, definition) && running.size < MAX_LEASES;
      const obstacle = canTake && (ownObstacle() ?? (await leasedObstacle(ref.runId)));
      if (canTake && !obstacle) return taken.add(() => take(ref, definition));
      await passOn(worker, job);
      if (obstacle) await explainWait(ref, obstacle);
    },
    async drain(drainMs) {
      isDraining = true;
      for (const job of running.values()) job.drain();
      const deadline = setTimeout(() => running.forEach((job) => void job.abort()), drainMs);
      await taken.onIdle();
      clearTimeout(deadline);
    },
  };
}
