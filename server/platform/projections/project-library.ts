import type { LibraryEvent } from "@/server/core/library/events";
import { LIBRARY_STREAM, type LoggedEvent } from "../log/streams";
import { insert, latestOf, put, type RowWrite } from "../log/write-rows";
import { projectActs } from "./project-acts";

function rowsOf({ type, data, at }: LibraryEvent & LoggedEvent): RowWrite[] {
  switch (type) {
    case "agent.saved": {
      const { by, ...saved } = data;
      return [
        put("Agent", [{ name: saved.name, number: saved.number, archived: false }]),
        put("AgentVersion", [{ ...saved, byName: by.name, at: new Date(at) }]),
      ];
    }
    case "agent.renamed": {
      const { from, name, versions } = data;
      const number = versions.length;
      // The old name keeps its versions, as an archived agent does, since comparisons and cards name them.
      return [
        put("Agent", [
          { name: from, number, archived: true },
          { name, number, archived: false },
        ]),
        put(
          "AgentVersion",
          versions.map((each) => ({ ...each, name, at: new Date(each.at) })),
        ),
      ];
    }
    case "agent.archived":
      return [put("Agent", [{ name: data.name, number: data.number, archived: true }])];
    case "agents.assigned":
      return [put("RoleAssignments", [{ projectId: data.projectId, state: data.assignments }])];
    case "article.saved":
    case "article.removed": {
      const { by: _by, ...state } = data;
      const removed = type === "article.removed";
      return [put("Article", [{ projectId: state.projectId, slug: state.slug, removed, state }])];
    }
    case "mistake.classified":
      return [put("Mistake", [{ ...data, at: new Date(data.at) }])];
    case "comparison.started":
      return [insert("Comparison", [{ id: data.id, projectId: data.projectId, at: new Date(at), state: data }])];
    default: {
      const { by: _by, ...state } = data;
      const { id, projectId, status } = state;
      return [put("Lesson", [{ id, projectId, status, at: new Date(state.at), state }])];
    }
  }
}

/** One write for each table, holding the latest of each row. */
export function projectLibrary(events: readonly (LibraryEvent & LoggedEvent)[]): RowWrite[] {
  const writes = events.flatMap((event) => {
    const projectId = "projectId" in event.data ? event.data.projectId : undefined;
    return [...rowsOf(event), projectActs(LIBRARY_STREAM, [event], { projectId })];
  });
  return latestOf(writes);
}
