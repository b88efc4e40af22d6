import type { Actor } from "@/server/core/team/actor";
import { nextTime, type Timing } from "./timing";

/** A brief that is filed again and again, on a schedule. */
export interface Recurrence extends Timing {
  id: string;
  projectId: string;
  title: string;
  brief: string;
  /** Whoever last wrote or resumed it. Its runs are filed in their name. */
  author: Actor;
  /** Null while it is paused or stopped. */
  nextAt: number | null;
  /** Why it stopped by itself. */
  stopped: string | null;
  /** The latest time that got a run. The id is chosen before the run is filed, so that filing can be repeated. */
  last: { runId: string; dueAt: number; filed: boolean } | null;
  /** The times since then that got none: the latest, and how many. */
  skipped: { dueAt: number; count: number } | null;
}

type Wording = Pick<Recurrence, "title" | "brief" | "cron" | "timeZone">;

export type RecurrenceEvent =
  | { type: "recurrence.added"; data: Wording & Pick<Recurrence, "id" | "projectId" | "nextAt"> & { by: Actor } }
  | { type: "recurrence.edited"; data: Partial<Wording> & { title: string; nextAt: number | null; by: Actor } }
  | { type: "recurrence.resumed"; data: { title: string; nextAt: number | null; by: Actor } }
  | { type: "recurrence.paused" | "recurrence.deleted"; data: { title: string; by: Actor } }
  | { type: "recurrence.due"; data: { dueAt: number; nextAt: number | null; runId: string } }
  | { type: "recurrence.filed"; data: { runId: string } }
  | { type: "recurrence.skipped"; data: { dueAt: number; nextAt: number | null; unfinished: string } }
  | { type: "recurrence.stopped"; data: { reason: string } };

/** Null stands for a recurring brief that has not been added, or has been deleted. */
export function evolveRecurrence(before: Recurrence | null, { type, data }: RecurrenceEvent): Recurrence | null {
  if (type === "recurrence.added") {
    const { by, ...added } = data;
    return { ...added, author: by, stopped: null, last: null, skipped: null };
  }
  if (!before) return null;
  switch (type) {
    case "recurrence.edited":
    case "recurrence.resumed": {
      const { by, ...changes } = data;
      return { ...before, ...changes, author: by, stopped: null };
    }
    case "recurrence.paused":
      return { ...before, nextAt: null };
    case "recurrence.deleted":
      return null;
    case "recurrence.due": {
      const { nextAt, ...last } = data;
      return { ...before, nextAt, last: { ...last, filed: false }, skipped: null };
    }
    case "recurrence.filed":
      return { ...before, last: before.last && { ...before.last, filed: true } };
    case "recurrence.skipped": {
      const skipped = { dueAt: data.dueAt, count: (before.skipped?.count ?? 0) + 1 };
      return { ...before, nextAt: data.nextAt, skipped };
    }
    case "recurrence.stopped":
      return { ...before, nextAt: null, stopped: data.reason, last: before.last && { ...before.last, filed: true } };
  }
}

/** When a worker must next look at it. */
export function dueAtOf({ last, nextAt }: Recurrence): number | null {
  return last && !last.filed ? last.dueAt : nextAt;
}

interface Circumstances {
  now: number;
  /** Why its author may not file it, if so. */
  barred: string | null;
  lastIsUnfinished: boolean;
  newRunId: string;
}

/** Decides what happens at a due time. The next time is counted from now, so all missed times count as one. */
export function decideDue(recurrence: Recurrence, circumstances: Circumstances): RecurrenceEvent | null {
  const { now, barred, lastIsUnfinished, newRunId } = circumstances;
  const { last } = recurrence;
  const dueAt = dueAtOf(recurrence);
  if (dueAt === null || dueAt > now) return null;
  if (barred) return { type: "recurrence.stopped", data: { reason: barred } };
  if (last && !last.filed) return null;
  const times = { dueAt, nextAt: nextTime(recurrence, now) };
  return last && lastIsUnfinished
    ? { type: "recurrence.skipped", data: { ...times, unfinished: last.runId } }
    : { type: "recurrence.due", data: { ...times, runId: newRunId } };
}
