import type pg from "pg";
import { type Attendance, foldAttendance } from "@/server/core/attended/attendance";
import { eventPages, type StoredEvent } from "@/server/platform/log/read-events";
import { reveal } from "@/server/platform/log/redact";

/** This stream records who took a run's attended work, and the tool calls that they sent for workers to carry out. */
export function attendedStream(runId: string): string {
  return `attended:${runId}`;
}

export async function readAttendance(runId: string, client?: pg.PoolClient): Promise<Attendance> {
  const stream = attendedStream(runId);
  const events: StoredEvent[] = [];
  for await (const page of eventPages({ stream, after: 0, thread: null, client })) events.push(...page);
  return foldAttendance((await reveal(events, stream, { client })) as Parameters<typeof foldAttendance>[0]);
}
