import type { LoggedEvent } from "../log/streams";
import type { RowWrite } from "../log/write-rows";
import { projectActs } from "./project-acts";

/** Taking and releasing attended work are acts, and each names its run. */
export function projectAttended(stream: string, events: readonly LoggedEvent[]): RowWrite[] {
  const placed = events.find(({ data }) => "runId" in data);
  return placed ? [projectActs(stream, events, placed.data)] : [];
}
