import type { Attendance, AttendedEvent } from "@/server/core/attended/attendance";
import { findLease, type Holding } from "@/server/core/attended/check-lease";
import type { Run } from "@/server/core/run/state";
import type { AnyEvent } from "@/server/core/work/decider";
import { inStream } from "@/server/platform/log/in-stream";
import { loadRun } from "@/server/platform/log/load-run";
import type { LoggedEvent } from "@/server/platform/log/streams";
import { projectAttended } from "@/server/platform/projections/project-acts";
import { attendedStream, readAttendance } from "./read-attendance";

/** `decide` runs under the stream's lock, so that two agents never take the same work. */
export async function changeAttendance(
  runId: string,
  decide: (attendance: Attendance, run: Run, now: number) => AnyEvent[],
): Promise<LoggedEvent[]> {
  const stream = attendedStream(runId);
  const run = await loadRun(runId);
  return inStream(stream, async ({ client, at, append, write }) => {
    const events = append(decide(await readAttendance(runId, client), run, at), run.projectId);
    write(...projectAttended(stream, events));
    return events;
  });
}

/** Puts work back in the queue, with all that was done so far. Whoever may steer the run may release another's lease. */
export async function releaseWork({ runId, lease, by }: Holding): Promise<void> {
  await changeAttendance(runId, (attendance, { projectId }): AttendedEvent[] => {
    findLease(attendance, lease);
    return [{ type: "attended.released", data: { lease, by, runId, projectId } }];
  });
}
