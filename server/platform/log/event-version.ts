import { MillwrightError } from "@/server/core/errors";

/** Goes up with a change to events that an earlier release would misread. */
export const EVENT_VERSION = 2;

export function checkVersion({ type, version }: { type: string; version: number }): void {
  if (version <= EVENT_VERSION) return;
  throw new MillwrightError(
    "conflict",
    `The log has a "${type}" event of version ${version}, from a newer release of Millwright; this one reads up to ` +
      `version ${EVENT_VERSION}. Upgrade every web app, worker and command line of the instance.`,
  );
}
