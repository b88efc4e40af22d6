import { randomUUID } from "node:crypto";
import type { Work, WorkOwner } from "@/server/core/work/state";
import { changeOwner } from "@/server/platform/log/change-owner";
import { isLeased } from "@/server/platform/queue/leases";
import type { WorkRef } from "@/server/platform/queue/wake-jobs";

/** A delayed job's timer and the database's clock need not agree to the millisecond. */
const EARLY_MS = 250;

export interface TakenLease {
  owner: WorkOwner;
  work: Work;
  token: string;
}

/** Null if the work has ended, is not due yet or is someone else's: jobs may come late, early or twice. */
export async function takeLease(
  { runId, key }: WorkRef,
  worker: { id: string; holds(workId: string): boolean },
): Promise<TakenLease | null> {
  const token = randomUUID();
  const owner = await changeOwner({
    id: runId,
    async decide({ work: { [key]: work } }, { client, at }) {
      if (!work || (work.delay?.until ?? 0) > at + EARLY_MS) return [];
      if (work.lease && (worker.holds(work.id) || (await isLeased(client, work)))) return [];
      return [{ type: "work.started", data: { key, token, worker: worker.id } }];
    },
  });
  const work = owner.work[key];
  return work?.lease?.token === token ? { owner, work, token } : null;
}
