import type { WorkEvent } from "./events";
import type { Work, WorkOwner } from "./state";

const FIRST_WAIT_MS = 1_000;
const MAX_WAIT_MS = 5 * 60_000;
/** A refused call costs nothing, and the work should go on soon after the provider is back. */
const MAX_OUTAGE_WAIT_MS = 60_000;
/** This many faults in a row take about a minute. */
const USUAL_PATIENCE = 7;

/** A model's rate limit or outage. Nothing is tried before `retryAt`; `named` says that the provider gave that time. */
export interface Outage {
  retryAt: number;
  named?: boolean;
}

/** The one rule for backing off: a second, doubled for each earlier fault in a row, unless a provider says how long. */
export function backOffMs(earlierFaults: number, outage?: Outage & { now: number }): number {
  const doubled = FIRST_WAIT_MS * 2 ** (outage?.named ? 0 : earlierFaults);
  if (!outage) return Math.min(doubled, MAX_WAIT_MS);
  return Math.max(Math.min(doubled, MAX_OUTAGE_WAIT_MS), outage.retryAt - outage.now);
}

/** Gives up the lease and sets the next try. A wait that a provider asked for does not count as a fault. */
export function retryLater(
  { work }: WorkOwner,
  { key, reason, at, outage }: { key: string; reason: string; at: number; outage?: Outage & { now: number } },
): WorkEvent {
  const until = at + backOffMs(work[key]?.delay?.faults ?? 0, outage);
  return { type: "work.delayed", data: { key, reason, until, fault: !outage?.named } };
}

/** Gives up the lease through no fault, so that any worker may take the work at once. */
export function handBack(key: string, reason: string, at: number): WorkEvent {
  return { type: "work.delayed", data: { key, reason, until: at, fault: false } };
}

/** Whether the work has failed `patience` times in a row. What happens then is for its owner to decide. */
export function isStalled(work: Work, patience = USUAL_PATIENCE): boolean {
  return (work.delay?.faults ?? 0) >= patience;
}

/** Why the owner's work keeps failing, if it does. */
export function stallReason(owner: WorkOwner, patience: number): string | undefined {
  return Object.values(owner.work).find((work) => isStalled(work, patience))?.delay?.reason;
}
