import type { Attendance } from "@/server/core/attended/attendance";
import { inStream } from "@/server/platform/log/in-stream";
import { loadRun } from "@/server/platform/log/load-run";
import type { LoggedEvent, NewEvent } from "@/server/platform/log/streams";
import { projectAttended } from "@/server/platform/projections/project-attended";
import { attendedStream, readAttendance } from "./read-attendance";

/** Under the stream's lock, so that two agents never take the same work. */
export async function changeAttendance(
  runId: string,
  decide: (attendance: Attendance, now: number) => NewEvent[],
): Promise<LoggedEvent[]> {
  const stream = attendedStream(runId);
  const { projectId } = await loadRun(runId);
  return inStream(stream, async ({ client, at, append, write }) => {
    const events = append(decide(await readAttendance(runId, client), at), projectId);
    write(...projectAttended(stream, events));
    return events;
  });
}
