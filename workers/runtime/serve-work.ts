import PQueue from "p-queue";
import { event } from "@/server/core/run/events";
import { isStalled } from "@/server/core/run/inbox/needs";
import { listen } from "@/server/platform/db/listen";
import { pool } from "@/server/platform/db/pool";
import { changeRun } from "@/server/platform/log/change-run";
import { keptRun, loadRun } from "@/server/platform/log/load-run";
import { isLeased } from "@/server/platform/queue/leases";
import { consume } from "@/server/platform/queue/queues";
import type { WorkRef } from "@/server/platform/queue/wake-work";
import { ownObstacle } from "./own-obstacle";
import { findObstacle } from "./reach-project";

/** The queue cannot choose a worker, so work that its worker cannot do is announced to them all. */
const PASSED_CHANNEL = "millwright_passed";
const PATIENCE_MS = 15_000;

async function obstacleFor({ runId }: WorkRef): Promise<string | null> {
  const own = ownObstacle();
  if (own) return own;
  const { projectId, policy } = keptRun(runId)?.run ?? (await loadRun(runId));
  // A conversation with the builder has no project.
  const obstacle = projectId ? await findObstacle(projectId, policy.environment) : null;
  return obstacle && `It waits for a worker that can read the repository. ${obstacle}`;
}

/** Work that nobody takes shows why, and in time reaches the inbox. It stays due, for whichever worker can do it. */
async function explainWait({ runId, key }: WorkRef, reason: string): Promise<void> {
  const seen = (await loadRun(runId)).work[key];
  if (!seen || isStalled(seen) || Date.now() < seen.requestedAt + PATIENCE_MS) return;
  await changeRun({
    runId,
    async decide({ work: { [key]: work } }, { client, at }) {
      if (!work || at < (work.delay?.until ?? work.requestedAt) + PATIENCE_MS || (await isLeased(client, work)))
        return [];
      return [event("work.delayed", { key, reason, until: at, fault: true })];
    },
  });
}

/** Gives `take` the work that this worker has the repository and the room for, `most` pieces at a time, and passes on the rest. */
export async function serveWork(
  most: number,
  take: (job: { data: WorkRef }) => Promise<void>,
): Promise<{ close(): Promise<void> }> {
  const consumer = consume<WorkRef>("work", most, async ({ data }) => {
    const obstacle = await obstacleFor(data);
    if (!obstacle) return take({ data });
    await pool().query("SELECT pg_notify($1, $2)", [PASSED_CHANNEL, JSON.stringify(data)]);
    await explainWait(data, obstacle);
  });

  const passed = new PQueue({ concurrency: most });
  const unlisten = await listen({
    channel: PASSED_CHANNEL,
    async onNotify(payload) {
      const data: WorkRef = JSON.parse(payload);
      // A sweep finds again what a full worker leaves.
      if (passed.pending < most) await passed.add(async () => (await obstacleFor(data)) ?? take({ data }));
    },
  });

  return {
    async close() {
      unlisten();
      await Promise.all([consumer.close(), passed.onIdle()]);
    },
  };
}
