import type { Survey } from "@/server/core/run/plan/state";
import type { ProjectSettings } from "@/server/core/settings/project-settings";
import { alertTitle, spentAlert } from "@/server/core/work/budget-alerts";
import { budgetsOf, type Limit, projectBudgets } from "@/server/core/work/budgets";
import { type Decider, foldWith, type ReducersOf } from "@/server/core/work/decider";
import type { EventOf, WorkEventData } from "@/server/core/work/events";
import { workReducers } from "@/server/core/work/evolve";
import { reconcileWith, syncWork } from "@/server/core/work/reconcile";
import { stallReason } from "@/server/core/work/retry";
import { newWorkOwner, taskKey, type WorkOwner } from "@/server/core/work/state";

export const SCRIBE_TASK = { kind: "scribe" } as const;
const PATIENCE = 5;

/** What the scribe is sent to write about the run `runId`, with the settings that the run had then. */
export interface ScribeOrder extends Pick<Survey, "settings" | "base" | "governance"> {
  /** `RUN-lessons-N` or `PROJECT-articles-N`, so that two workers that see it due start the same job. */
  id: string;
  runId: string;
  projectId: string;
  topic: "lessons" | "articles";
  policy: ProjectSettings;
  limit: Limit;
}

/** It has a log of its own, so nothing that happens to it can reach the run that it reads. */
export type ScribeJob = WorkOwner<typeof SCRIBE_TASK> &
  ScribeOrder & { sentAt: number; outcome: { problem: string | null } | null };

interface ScribeEventData {
  "scribe.sent": ScribeOrder;
  "scribe.ended": { problem: string | null };
}

export type ScribeEvent = EventOf<ScribeEventData & WorkEventData<typeof SCRIBE_TASK>>;

export function isScribeJobId(id: string): boolean {
  return /-(lessons|articles)-\d+$/.test(id);
}

const reducers: ReducersOf<ScribeJob, ScribeEventData> = {
  "scribe.sent": () => {},
  "scribe.ended": (job, outcome) => {
    job.outcome = outcome;
  },
};

const { evolve, replay } = foldWith<ScribeJob, ScribeEvent>({
  start: (order: ScribeOrder, at) => ({ ...newWorkOwner(order.id, at), ...order, sentAt: at, outcome: null }),
  reducers: { ...workReducers, ...reducers },
});

function halt(problem: string): ScribeEvent {
  return { type: "scribe.ended", data: { problem } };
}

/** Nobody waits for the scribe, so whatever would need a person ends its job. */
function endOnProblem(job: ScribeJob): ScribeEvent[] {
  const { outcome, stuck, meter } = job;
  const spent = spentAlert(meter);
  const problem = Object.values(stuck)[0]?.reason ?? (spent && `${alertTitle(spent)}.`) ?? stallReason(job, PATIENCE);
  return problem && !outcome ? [halt(problem)] : [];
}

export const scribeDecider: Decider<ScribeJob, ScribeEvent> = {
  evolve,
  replay,
  halt,
  reconcile: reconcileWith({
    evolve,
    decide: endOnProblem,
    syncWork: (job) => syncWork(job, job.outcome ? [] : [{ task: SCRIBE_TASK, priority: -1 }], taskKey(SCRIBE_TASK)),
  }),
  budgets: (job, call) => [
    ...budgetsOf(job.meter, { scope: "run", name: "The run's budget", limit: job.limit, used: job.meter.total }),
    ...projectBudgets(job, call),
  ],
};
