import type { ProjectSettings } from "@/server/core/settings/project-settings";
import { emptyMeter, type Meter, type Spending } from "./meter-state";

/** Says what is to be done. Its kind names a job in the catalogue, and its other fields are that job's payload. */
export interface AnyTask {
  kind: string;
}

/** A task that has been requested and has not ended. */
export interface Work<Task = AnyTask> {
  id: string;
  task: Task;
  priority: number;
  requestedAt: number;
  startedAt: number | null;
  lease: { token: string; worker: string; at: number } | null;
  /** Faults in a row, with the latest one's reason and the time of the next try. */
  delay: { faults: number; reason: string; until: number } | null;
  model: string | null;
  spending: Spending;
  /** The input of its latest call that was answered. */
  lastInputTokens?: number;
}

/** The part that every decider's state has: its open work and its meter. */
export interface WorkOwner<Task = AnyTask> {
  id: string;
  updatedAt: number;
  /** An owner that belongs to no project has neither of these two. */
  projectId?: string;
  policy?: ProjectSettings;
  /** Open work, by its task's key. */
  work: Record<string, Work<Task>>;
  workCount: number;
  /** Tasks whose agent gave no verdict, by key. `retries` counts how often a person sent each on. */
  stuck: Record<string, { reason: string; issue: string | null }>;
  retries: Record<string, number>;
  meter: Meter;
}

export function newWorkOwner(id: string, at: number): Omit<WorkOwner<never>, "projectId" | "policy"> {
  return { id, updatedAt: at, work: {}, workCount: 0, stuck: {}, retries: {}, meter: emptyMeter() };
}

/** Names a task within its owner, as in `code:parse:2`. */
export function taskKey<Task extends AnyTask>(task: Task): string {
  return Object.values(task)
    .filter((part) => part !== null)
    .join(":");
}
