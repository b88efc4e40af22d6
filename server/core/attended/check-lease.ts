import type { Actor } from "@/server/core/team/actor";
import { MillwrightError } from "../errors";
import type { Run } from "../run/state";
import { type Attendance, type Lease, latestLease, type OpenWork } from "./attendance";

export interface Holding {
  runId: string;
  lease: number;
  by: Actor;
}

export const WORK_ENDED =
  "That work has ended, so this call has no result. It was submitted, paused or cancelled, or a later change overtook it. The verdict says where the run stands; otherwise take the next work.";

export function findLease(attendance: Attendance, number: number): Lease {
  const lease = attendance.leases.find((each) => each.number === number);
  if (!lease)
    throw new MillwrightError("not-found", "There is no such work. Take the next work, and use the id that it has.");
  if (lease.until === 0 || latestLease(attendance, lease) !== lease)
    throw new MillwrightError("conflict", "That work went back to the queue. Take the next work.");
  return lease;
}

/** The open work that a lease is good for. It throws if the lease is another's, or no longer good. */
export function checkLease(attendance: Attendance, run: Pick<Run, "work">, holding: Holding): OpenWork {
  const { by, key, promptId } = findLease(attendance, holding.lease);
  if (by.id !== holding.by.id)
    throw new MillwrightError("forbidden", `${by.name} holds that work. Take the next work.`);
  const openWork = attendance.opened.find((each) => each.promptId === promptId);
  if (!openWork || !run.work[key]) throw new MillwrightError("conflict", WORK_ENDED);
  return openWork;
}
