import { MillwrightError } from "@/server/core/errors";

/** The run is not, or no longer, as the person saw it. */
export function refuse(message: string): never {
  throw new MillwrightError("conflict", message);
}
