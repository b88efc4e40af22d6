import type { Actor } from "@/server/core/team/actor";
import type { AnyEvent } from "@/server/core/work/decider";

export const INSTANCE_STREAM = "instance";
/** Agents, articles, lessons and comparisons. */
export const LIBRARY_STREAM = "library";

/** The stream of a run, and also of a chat or a scribe job, whose ids have forms of their own. */
export function runStream(id: string): string {
  return `run:${id}`;
}

export function projectStream(projectId: string): string {
  return `project:${projectId}`;
}

export function recurrenceStream(id: string): string {
  return `recurrence:${id}`;
}

export interface LoggedEvent extends AnyEvent {
  seq: number;
  at: number;
}

/** A person's act carries `by`. */
export function actorOf({ data }: AnyEvent): Actor | undefined {
  return (data as { by?: Actor }).by;
}
