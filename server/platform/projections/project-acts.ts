import { actorOf, type LoggedEvent } from "../log/streams";
import { insert, type RowWrite } from "../log/write-rows";

export function projectActs(
  stream: string,
  events: readonly LoggedEvent[],
  within: { projectId?: string; runId?: string } = {},
): RowWrite {
  const { projectId = null, runId = null } = within;
  const rows = events.flatMap((event) => {
    const actor = actorOf(event);
    if (!actor) return [];
    const { seq, type, at } = event;
    return { stream, seq, type, at: new Date(at), actorId: actor.id, actorName: actor.name, projectId, runId };
  });
  return insert("Act", rows);
}

/** Taking and releasing attended work are acts, and each names its run. */
export function projectAttended(stream: string, events: readonly LoggedEvent[]): RowWrite[] {
  const placed = events.find(({ data }) => "runId" in data);
  return placed ? [projectActs(stream, events, placed.data)] : [];
}
