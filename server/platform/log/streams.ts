import type { Actor } from "@/server/core/team/actor";

export const INSTANCE_STREAM = "instance";
/** Agents, articles, lessons and comparisons. */
export const LIBRARY_STREAM = "library";

export function runStream(runId: string): string {
  return `run:${runId}`;
}

export function projectStream(projectId: string): string {
  return `project:${projectId}`;
}

export function recurrenceStream(id: string): string {
  return `recurrence:${id}`;
}

export interface NewEvent {
  type: string;
  data: object;
}

export interface LoggedEvent extends NewEvent {
  seq: number;
  at: number;
}

/** A person's act carries `by`. */
export function actorOf({ data }: NewEvent): Actor | undefined {
  return (data as { by?: Actor }).by;
}
