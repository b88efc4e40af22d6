import { orphanedWork } from "@/server/platform/queue/leases";
import { queue } from "@/server/platform/queue/queues";
import { enqueueWork } from "@/server/platform/queue/wake-jobs";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { defineScheduledJob } from "@/workers/runtime/define-job";
import { noteKey } from "@/workers/runtime/own-obstacle";
import { MAX_LEASES } from "@/workers/runtime/serve-leased-work";
import { isDiskFull } from "@/workers/sandbox/store/disk-room";
import { sweepSandboxes } from "@/workers/sandbox/store/sweep";

/** Queues again the work whose job was lost or whose worker died. A run that goes well never waits for it. */
export const findLostWork = defineScheduledJob({ everySeconds: 1, atStart: true, onEachWorker: true }, async () => {
  const lost = await orphanedWork();
  if (lost.length === 0 || (await isEverythingPaused())) return;
  if ((await (await queue("work")).getWaitingCount()) >= MAX_LEASES) return;
  // Under load every worker finds the same late work, and each repeat would queue for its run's lock.
  enqueueWork(lost.map((work) => ({ ...work, onceInMs: 2_000 })));
});

export const checkKey = defineScheduledJob({ everySeconds: 3, onEachWorker: true }, noteKey);

export const sweepDisk = defineScheduledJob({ everySeconds: 300, atStart: true, onEachWorker: true }, sweepSandboxes);

export const makeRoom = defineScheduledJob({ everySeconds: 5, onEachWorker: true }, async () => {
  if (isDiskFull()) await sweepSandboxes();
});
