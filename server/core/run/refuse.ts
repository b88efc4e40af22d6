import { type ErrorCode, MillwrightError } from "@/server/core/errors";
import { holdOn } from "./shipping/pull-request";
import type { Run } from "./state";

/** Refuses an act. A conflict means that the run is not, or no longer, as the person saw it. */
export function refuse(message: string, code: ErrorCode = "conflict"): never {
  throw new MillwrightError(code, message);
}

/** A merge that has begun cannot be stopped, unless the forge is holding it up. */
export function refuseWhileMerging(run: Run): void {
  if (run.status === "merging" && !holdOn(run)) refuse("The approved branch is being merged.");
}
