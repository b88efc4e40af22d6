import { orphanedWork } from "@/server/platform/queue/leases";
import { queue } from "@/server/platform/queue/queues";
import { enqueueWork } from "@/server/platform/queue/wake-jobs";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { defineJob, NO_PAYLOAD } from "@/workers/runtime/define-job";
import { noteKey } from "@/workers/runtime/own-obstacle";
import { MAX_LEASES } from "@/workers/runtime/serve-leased-work";
import { isDiskFull } from "@/workers/sandbox/store/disk-room";
import { sweepSandboxes } from "@/workers/sandbox/store/sweep";

/** Queues again the work whose job was lost or whose worker died. A run that goes well never waits for it. */
export const findLostWork = defineJob({
  payload: NO_PAYLOAD,
  schedule: { everySeconds: 1, atStart: true, onEachWorker: true },
  async run(): Promise<void> {
    const lost = await orphanedWork();
    if (lost.length === 0 || (await isEverythingPaused())) return;
    if ((await (await queue("work")).getWaitingCount()) >= MAX_LEASES) return;
    // Under load every worker finds the same late work, and each repeat would queue for its run's lock.
    enqueueWork(lost.map((work) => ({ ...work, onceInMs: 2_000 })));
  },
});

export const checkKey = defineJob({
  payload: NO_PAYLOAD,
  schedule: { everySeconds: 3, onEachWorker: true },
  run: noteKey,
});

export const sweepDisk = defineJob({
  payload: NO_PAYLOAD,
  schedule: { everySeconds: 300, atStart: true, onEachWorker: true },
  run: (): Promise<unknown> => sweepSandboxes(),
});

export const makeRoom = defineJob({
  payload: NO_PAYLOAD,
  schedule: { everySeconds: 5, onEachWorker: true },
  run: async (): Promise<unknown> => isDiskFull() && sweepSandboxes(),
});
