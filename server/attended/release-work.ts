import type { AttendedEvent } from "@/server/core/attended/attendance";
import { findLease, type Holding } from "@/server/core/attended/check-lease";
import { loadRun } from "@/server/platform/log/load-run";
import { changeAttendance } from "./change-attendance";

/** Puts work back in the queue, with all that was done so far. Whoever may steer the run may release another's lease. */
export async function releaseWork({ runId, lease, by }: Holding): Promise<void> {
  const { projectId } = await loadRun(runId);
  await changeAttendance(runId, (attendance): AttendedEvent[] => {
    findLease(attendance, lease);
    return [{ type: "attended.released", data: { lease, by, runId, projectId } }];
  });
}
