import type { DescribedTool } from "@/server/core/agents/turn";
import type { Actor } from "@/server/core/team/actor";
import type { Run } from "../run/state";

/** Work that a worker holds open for a person's own agent. */
export interface OpenWork {
  /** Outlasts a pause or a change of worker, as the work's id and token do not. */
  promptId: string;
  key: string;
  token: string;
  thread: string;
  role: string;
  issue: string | null;
  tools: DescribedTool[];
}

/** One conversation of one person's agent, under the name that the agent gives it. */
export interface Attendant {
  by: Actor;
  context: string;
}

interface LeaseTerms extends Attendant, Pick<OpenWork, "promptId" | "key" | "role" | "issue"> {
  lengthMs: number;
}

interface Place {
  runId: string;
  projectId: string;
}

export type AttendedEvent =
  | { type: "attended.opened"; data: OpenWork }
  | { type: "attended.taken"; data: LeaseTerms & Place }
  | { type: "attended.called"; data: { lease: number; tool: string } }
  | { type: "attended.released"; data: Place & { lease: number; by: Actor } };

export interface Lease extends LeaseTerms {
  /** The number of the event that took it. */
  number: number;
  until: number;
  /** The number of its latest call of a `submit_` tool. */
  submitted: number | null;
}

export interface Attendance {
  opened: OpenWork[];
  leases: Lease[];
}

export function foldAttendance(events: readonly (AttendedEvent & { seq: number; at: number })[]): Attendance {
  const opened = new Map<string, OpenWork>();
  const leases = new Map<number, Lease>();
  const asking = new Map<string, Lease>();
  for (const { type, data, seq, at } of events) {
    if (type === "attended.opened") {
      opened.set(data.key, data);
      // Work that comes back with an answer is free, so that `next` hands it out with that answer.
      const asker = asking.get(data.promptId);
      if (asker) asker.until = 0;
    } else if (type === "attended.taken")
      leases.set(seq, { ...data, number: seq, until: at + data.lengthMs, submitted: null });
    else {
      const lease = leases.get(data.lease) as Lease;
      lease.until = type === "attended.called" ? at + lease.lengthMs : 0;
      if (type === "attended.called" && data.tool.startsWith("submit_")) lease.submitted = seq;
      if (type === "attended.called" && data.tool === "ask") asking.set(lease.promptId, lease);
      else asking.delete(lease.promptId);
    }
  }
  return { opened: [...opened.values()], leases: [...leases.values()] };
}

/** The open work whose worker is waiting for calls, most urgent first. */
export function takeableWork({ opened }: Attendance, { work }: Pick<Run, "work">): OpenWork[] {
  const priority = ({ key }: OpenWork): number => work[key]?.priority ?? 0;
  return opened.filter(({ key, token }) => work[key]?.lease?.token === token).sort((a, b) => priority(b) - priority(a));
}

/** Only the latest lease on a piece of work counts. Having lapsed, it is good again if its holder calls before another takes the work. */
export function latestLease({ leases }: Attendance, { promptId }: Pick<OpenWork, "promptId">): Lease | undefined {
  return leases.findLast((lease) => lease.promptId === promptId);
}

export function holderOf(attendance: Attendance, openWork: OpenWork, now: number): Lease | null {
  const lease = latestLease(attendance, openWork);
  return lease && lease.until > now ? lease : null;
}
