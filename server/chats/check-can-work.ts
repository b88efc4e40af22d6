import { MillwrightError } from "@/server/core/errors";
import { liveWorkers } from "@/server/platform/queue/leases";
import { isEverythingPaused } from "@/server/runs/everything-paused";

/** A person waits for the builder, so what could only sit in the queue is refused. */
export async function checkCanWork(): Promise<void> {
  if (await isEverythingPaused())
    throw new MillwrightError("unavailable", "Everything is paused. Resume it on the Health page, and try again.");
  if ((await liveWorkers()) === 0)
    throw new MillwrightError(
      "unavailable",
      "No worker is running. Start one with `millwright worker`, and try again.",
    );
}
