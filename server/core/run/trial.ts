import { event, type RunEvent } from "./events";
import type { Run } from "./state";
import type { Task } from "./task";

/** The work that a trial may do. It is listed one by one, so that no new kind reaches an origin or a forge by default. */
const SELF_CONTAINED = new Set<Task["kind"]>([
  "code",
  "write-tests",
  "check",
  "carry",
  "review",
  "last-review",
  "verify",
  "train",
]);

export function isAllowed(run: Run, { kind }: Task): boolean {
  return !run.trial || SELF_CONTAINED.has(kind);
}

/** A trial asks nothing of a person: it ends where the factory can do no more. */
export function endTrial(run: Run): RunEvent[] {
  const over = run.trial && !run.ended && !run.paused && Object.keys(run.work).length === 0;
  return over ? [event("trial.ended", {})] : [];
}
