import { actorOf, type LoggedEvent } from "../log/streams";
import { insert, type RowWrite } from "../log/write-rows";

export function projectActs(
  stream: string,
  events: readonly LoggedEvent[],
  within: { projectId?: string; runId?: string } = {},
): RowWrite {
  const { projectId = null, runId = null } = within;
  return insert(
    "Act",
    events.flatMap((event) => {
      const actor = actorOf(event);
      const { seq, type, at } = event;
      return actor
        ? [{ stream, seq, type, at: new Date(at), actorId: actor.id, actorName: actor.name, projectId, runId }]
        : [];
    }),
  );
}
