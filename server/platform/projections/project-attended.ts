import type { LoggedEvent } from "../log/streams";
import type { Write } from "../log/write-rows";
import { projectActs } from "./project-acts";

/** Taking and releasing attended work are acts, and each names its run. */
export function projectAttended(stream: string, events: readonly LoggedEvent[]): Write[] {
  const placed = events.find(({ data }) => "runId" in data);
  return placed ? [projectActs(stream, events, placed.data)] : [];
}
