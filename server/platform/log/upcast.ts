import { MillwrightError } from "@/server/core/errors";
import type { NewEvent } from "./streams";

/** Goes up with a change to events that an earlier release would misread. */
export const EVENT_VERSION = 3;

type Versioned = NewEvent & { version: number };

function renameField(data: object, from: string, to: string): object {
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name === from ? to : name, value]));
}

/** Versions 1 and 2 had other names for these types and fields. */
function renamed({ type, data }: NewEvent): NewEvent {
  switch (type) {
    case "attempt.started":
    case "attempt.carried":
      return { type, data: renameField(data, "footing", "attemptBase") };
    case "attempt.offered":
      return { type: "attempt.contract-passed", data };
    case "attended.offered":
      return { type: "attended.opened", data };
    case "agents.cast":
      return { type: "agents.assigned", data: renameField(data, "casting", "assignments") };
    default:
      return { type, data };
  }
}

/** The one step between the stored log and its readers: gives events in today's form. Each keeps its stored version. */
export function upcastStored<Stored extends Versioned>(events: Stored[]): Stored[] {
  return events.map((event) => {
    if (event.version > EVENT_VERSION) refuseNewer(event);
    return event.version === EVENT_VERSION ? event : { ...event, ...renamed(event) };
  });
}

function refuseNewer({ type, version }: Versioned): never {
  throw new MillwrightError(
    "conflict",
    `The log has a "${type}" event of version ${version}, from a newer release of Millwright; this one reads up to ` +
      `version ${EVENT_VERSION}. Upgrade every web app, worker and command line of the instance.`,
  );
}
