import { MillwrightError } from "@/server/core/errors";
import { requireWorker } from "@/server/platform/queue/leases";
import { isEverythingPaused } from "@/server/runs/everything-paused";

/** A person waits for the builder, so what could only sit in the queue is refused. */
export async function checkCanWork(): Promise<void> {
  if (await isEverythingPaused())
    throw new MillwrightError("unavailable", "Everything is paused. Resume it on the Health page, and try again.");
  await requireWorker();
}
