import { estimatedSettlement } from "./budgets";
import type { AnyEvent, Decider } from "./decider";
import type { WorkEvent } from "./events";
import { type AnyTask, taskKey, type WorkOwner } from "./state";

/** Far more than the largest plan causes. Rules that undo each other must fail one owner, not freeze its worker. */
const MAX_EVENTS = 20_000;

export interface Wanted<Task> {
  task: Task;
  priority: number;
}

/**
 * Compares the work that should exist with the work that does, and requests or ends the difference. Work that ends
 * is done if its key is `finished`, and otherwise was stopped.
 */
export function syncWork<Task extends AnyTask>(
  owner: WorkOwner<Task>,
  wanted: readonly Wanted<Task>[],
  finished: string | null,
): WorkEvent<Task>[] {
  const missing = new Map(wanted.map((each) => [taskKey(each.task), each]));
  const events: WorkEvent<Task>[] = [];
  for (const [key, work] of Object.entries(owner.work)) {
    const outcome = key === finished ? "done" : "stopped";
    if (!missing.delete(key)) events.push({ type: "work.ended", data: { key, outcome, work } });
  }
  let count = owner.workCount;
  for (const { task, priority } of missing.values()) {
    events.push({ type: "work.requested", data: { id: `${owner.id}.${++count}`, task, priority } });
  }
  return events;
}

/** A call can never report once its worker has lost the lease. */
function settleLostCalls({ meter, work }: WorkOwner): WorkEvent[] {
  return Object.values(meter.reservations)
    .filter((call) => work[call.work]?.lease?.token !== call.token)
    .map(estimatedSettlement);
}

/**
 * Makes a decider's `reconcile`. That runs in the transaction of whatever changed the state, so a stored owner is
 * always at rest and a crash leaves nothing to recover.
 */
export function reconcileWith<State extends WorkOwner, Event extends AnyEvent>(rules: {
  evolve: Decider<State, Event>["evolve"];
  /** Asked again and again, until it has nothing more to say. */
  decide(state: State): Event[];
  syncWork(state: State, finished: string | null): Event[];
  /** Each is asked once, when the work is as it should be. */
  afterwards?: ((state: State) => Event[])[];
}): Decider<State, Event>["reconcile"] {
  return (start, at, finished = null) => {
    let state = start;
    const events: Event[] = [];
    const apply = (next: AnyEvent[]): boolean => {
      if (next.length === 0) return false;
      if (events.push(...(next as Event[])) > MAX_EVENTS)
        throw new Error(`${state.id} does not come to rest, at ${next[0]?.type}.`);
      const timed = next.map((each) => ({ ...(each as Event), at }));
      state = rules.evolve(state, timed);
      return true;
    };
    apply(settleLostCalls(state));
    while (apply(rules.decide(state)));
    apply(rules.syncWork(state, finished));
    apply(settleLostCalls(state));
    for (const rule of rules.afterwards ?? []) apply(rule(state));
    return { state, events };
  };
}
