import { randomUUID } from "node:crypto";
import { event } from "@/server/core/run/events";
import type { Run, Work } from "@/server/core/run/state";
import { changeRun } from "@/server/platform/log/change-run";
import { isLeased } from "@/server/platform/queue/leases";
import type { WorkRef } from "@/server/platform/queue/wake-jobs";

/** A delayed job's timer and the database's clock need not agree to the millisecond. */
const EARLY_MS = 250;

/** Null if the work has ended, is not due yet or is someone else's: jobs may come late, early or twice. */
export async function takeLease(
  { runId, key }: WorkRef,
  worker: { id: string; holds(workId: string): boolean },
): Promise<{ run: Run; work: Work; token: string } | null> {
  const token = randomUUID();
  const run = await changeRun({
    runId,
    async decide({ work: { [key]: work } }, { client, at }) {
      if (!work || (work.delay?.until ?? 0) > at + EARLY_MS) return [];
      if (work.lease && (worker.holds(work.id) || (await isLeased(client, work)))) return [];
      return [event("work.started", { key, token, worker: worker.id })];
    },
  });
  const work = run.work[key];
  return work?.lease?.token === token ? { run, work, token } : null;
}
