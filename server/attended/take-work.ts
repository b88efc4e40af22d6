import { z } from "zod";
import { type Attendant, type AttendedEvent, holderOf, takeableWork } from "@/server/core/attended/attendance";
import { isHeldOut } from "@/server/core/attended/held-out";
import { type Outcome, outcomeOf } from "@/server/core/run/outcome";
import { loadRun } from "@/server/platform/log/load-run";
import { hide } from "@/server/platform/log/redact";
import { runStream } from "@/server/platform/log/streams";
import { waitFor } from "@/server/platform/log/wait-for";
import { readThread } from "@/server/runs/read-thread";
import { changeAttendance } from "./change-attendance";
import { attendedRuns, type Scope } from "./list-open-work";
import { readAttendance } from "./read-attendance";
import { type Assignment, readWork } from "./read-work";

/** A lease lapses with no event, so those who wait also look by the clock. */
const LOOK_MS = 1_000;

export const nameSchema = z.string().trim().min(1).max(100);

export const workFilterSchema = z.object({
  runId: z.string().optional(),
  context: nameSchema,
  role: nameSchema.optional(),
  /** Accepts a review of this context's own work, which is then not held out. */
  ownWork: z.boolean().default(false),
  leaseMinutes: z.number().positive().max(1_440).default(30),
  // Shorter than the time-outs of proxies and MCP clients.
  waitSeconds: z.number().min(0).max(30).default(30),
});
type WorkFilter = z.infer<typeof workFilterSchema> & Attendant & Scope & { signal?: AbortSignal };

export interface NextWork {
  work: Assignment | null;
  /** Work that this context would not be held out for. */
  forAnotherContext: { runId: string; role: string; issue: string | null }[];
  /** The ids of this context's own unfinished work, where the run that was named has no other. */
  stillHeld?: string[];
  /** Set once the run that was named has gone as far as it can without a person. */
  outcome: Outcome | null;
}

async function takeFrom(
  runId: string,
  filter: WorkFilter,
  passed: NextWork["forAnotherContext"],
): Promise<Assignment | null> {
  const { by, context } = filter;
  const lengthMs = filter.leaseMinutes * 60_000;
  const [taken] = await changeAttendance(runId, (attendance, run, now): AttendedEvent[] => {
    for (const openWork of takeableWork(attendance, run)) {
      const { promptId, key, role, issue } = openWork;
      if (holderOf(attendance, openWork, now) || (filter.role && filter.role !== role)) continue;
      if (filter.ownWork || isHeldOut(attendance.leases, { by, context, role })) {
        const data = { promptId, key, role, issue, by, context, lengthMs, runId, projectId: run.projectId };
        return [{ type: "attended.taken", data }];
      }
      passed.push({ runId, role, issue });
    }
    return [];
  });
  return taken ? readWork({ runId, lease: taken.seq, by }) : null;
}

/** A review stays open after its verdict while extra reviewers work. */
async function isSubmitted(runId: string, thread: string): Promise<boolean> {
  const last = (await readThread({ stream: runStream(runId), thread })).at(-1);
  return last?.kind === "result" && last.tool.startsWith("submit_") && !last.isError;
}

async function onlyOwnWork(runId: string, { by, context }: Attendant): Promise<string[] | undefined> {
  const [run, attendance] = await Promise.all([loadRun(runId), readAttendance(runId)]);
  const own: string[] = [];
  for (const openWork of takeableWork(attendance, run)) {
    const lease = holderOf(attendance, openWork, Date.now());
    if (lease?.by.id === by.id && lease.context === context && !(await isSubmitted(runId, openWork.thread)))
      own.push(`${runId}/${lease.number}`);
  }
  return own.length > 0 && own.length === Object.keys(run.work).length ? own : undefined;
}

/** Leases the most urgent piece of attended work, waiting a while for one. */
export function takeWork(filter: WorkFilter): Promise<NextWork> {
  const deadline = Date.now() + filter.waitSeconds * 1_000;
  return waitFor<NextWork>({ stream: null, signal: filter.signal, everyMs: LOOK_MS }, async () => {
    const forAnotherContext: NextWork["forAnotherContext"] = [];
    for (const runId of await attendedRuns(filter)) {
      const work = await takeFrom(runId, filter, forAnotherContext);
      if (work) return { work, forAnotherContext, outcome: null };
    }
    const outcome = filter.runId ? await hide(outcomeOf(await loadRun(filter.runId)), runStream(filter.runId)) : null;
    if (outcome || forAnotherContext.length > 0) return { work: null, forAnotherContext, outcome };
    if (Date.now() < deadline) return undefined;
    // Not sooner, since work that was given up or that asked takes a moment to end.
    const stillHeld = filter.runId ? await onlyOwnWork(filter.runId, filter) : undefined;
    return { work: null, forAnotherContext, outcome, stillHeld };
  });
}
