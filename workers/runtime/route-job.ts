import type { Job } from "bullmq";
import { pickWorker } from "@/server/platform/queue/leases";
import { enqueue } from "@/server/platform/queue/queues";

/**
 * A `standing` worker stays, and does every job. One that a `command` starts for its own run does nothing that would
 * cost money unasked. One for `answers` does only the jobs that a caller awaits, so it sets no agent to work.
 */
export type Duty = "standing" | "command" | "answers";

export interface ThisWorker {
  id: string;
  duty: Duty;
}

/** Whether the worker does this job when nobody awaits it. */
export function isMeantFor({ duty }: ThisWorker, { standingOnly }: { standingOnly?: true }): boolean {
  return duty === "standing" || (duty === "command" && !standingOnly);
}

/** Gives a job that this worker cannot do to one that has not had it yet. False if there is none. */
export async function passOn(worker: ThisWorker, { name, data }: Job<{ passedBy?: string[] }>): Promise<boolean> {
  const passedBy = [...(data.passedBy ?? []), worker.id];
  const next = await pickWorker(passedBy);
  if (next) enqueue(`worker-${next}`, [{ name, data: { ...data, passedBy } }]);
  return Boolean(next);
}
