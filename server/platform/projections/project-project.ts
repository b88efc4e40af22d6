import type { ProjectSettings } from "@/server/core/settings/project-settings";
import type { Actor } from "@/server/core/team/actor";
import { type LoggedEvent, projectStream } from "../log/streams";
import { put, type Row, type RowWrite } from "../log/write-rows";
import { projectActs } from "./project-acts";

/** Each event of a project's stream holds the whole project as it then stood. */
export interface ProjectEvent {
  type: "project.added" | "project.changed" | "project.archived";
  data: {
    id: string;
    name: string;
    origin: string;
    settings: ProjectSettings;
    archived: boolean;
    createdAt: number;
    by: Actor;
  };
}

export function projectProject(events: readonly (ProjectEvent & LoggedEvent)[]): RowWrite[] {
  const last = events.at(-1);
  if (!last) return [];
  const { id, name, origin, settings, archived, createdAt } = last.data;
  const row: Row<"Project"> = { id, name, origin, settings, archived, createdAt: new Date(createdAt) };
  return [put("Project", [row]), projectActs(projectStream(id), events, { projectId: id })];
}
