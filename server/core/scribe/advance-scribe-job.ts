import { event, type RunEvent } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import { alertTitle } from "@/server/core/work/budget-alerts";

const MAX_FAULTS = 5;

/** Nobody waits for an aside, so what would go to a person ends it. */
function problemOf({ halt, stuck, meter, work }: Run): string | undefined {
  const spent = Object.values(meter.alerts).find((alert) => alert.spent);
  const failing = Object.values(work).find(({ delay }) => (delay?.faults ?? 0) >= MAX_FAULTS);
  return halt ?? Object.values(stuck)[0]?.reason ?? (spent && `${alertTitle(spent)}.`) ?? failing?.delay?.reason;
}

export function advanceAside(run: Run): RunEvent[] {
  if (run.workCount === 0)
    return [event("work.requested", { id: `${run.id}.1`, task: { kind: "scribe" }, priority: -1 })];
  if (run.aside?.outcome)
    return Object.entries(run.work).map(([key, work]) => event("work.ended", { key, outcome: "done", work }));
  const problem = problemOf(run);
  return problem ? [event("aside.ended", { problem })] : [];
}
