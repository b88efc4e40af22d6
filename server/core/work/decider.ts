import { create } from "mutative";
import type { Pricing } from "@/server/core/models/price";
import type { Budget, BudgetedCall } from "./budgets";
import type { WorkOwner } from "./state";

/** Goes up with a change to events that an earlier release would misread. */
export const EVENT_VERSION = 3;

export interface AnyEvent {
  type: string;
  data: object;
}

/** Only an event that was read from the log has a `version`. */
type Timed<Event> = Event & { at: number; version?: number };

/** The rules of one kind of owner of work, and all that the log and the workers need to know about it. */
export interface Decider<State extends WorkOwner = WorkOwner, Event extends AnyEvent = AnyEvent> {
  /** Reads a log from its start, a page at a time. For speed it changes `state` itself, which nobody else may hold. */
  replay(state: State | null, events: readonly Timed<Event>[]): State;
  /** The state after these events. What they leave alone keeps its identity, which is how projections see change. */
  evolve(state: State, events: readonly Timed<Event>[]): State;
  /** Everything that follows from the state, as events. `finished` is the key of the work that just reported. */
  reconcile(state: State, at: number, finished?: string | null): { state: State; events: Event[] };
  /** Every budget that a model call draws on. */
  budgets(state: State, call: BudgetedCall): Budget[];
  /** Fits the default budgets to the price of the model that is about to be called. */
  fitBudgets?(state: State, call: { issue: string | null; role: string; model: string; pricing: Pricing }): Event[];
  /** What happens after a fault that only a person can mend, such as a wrong key. */
  halt(reason: string): Event;
}

/** Each changes the state in place. `evolve` hands them a draft, so callers see only new states. */
export type ReducersOf<State, Data> = { [Type in keyof Data]: (state: State, data: Data[Type], at: number) => void };

/** Makes a decider's `replay` and `evolve` from its reducers. */
export function foldWith<State extends WorkOwner, Event extends AnyEvent>(rules: {
  /** Makes the state from the data of the log's first event. */
  start(data: never, at: number): State;
  reducers: Record<string, (state: State, data: never, at: number) => void>;
  /** Fills in the fields that an event of an earlier version lacks, from the state before it. */
  upcast?(before: State, old: Event): Event;
}): Pick<Decider<State, Event>, "replay" | "evolve"> {
  function applyInPlace(state: State, event: Timed<Event>): void {
    if (event.type === "turn" || event.type === "text.purged") return;
    const { at, version = EVENT_VERSION } = event;
    const { type, data } = (version < EVENT_VERSION && rules.upcast?.(state, event)) || event;
    const reduce = rules.reducers[type];
    if (!reduce) throw new Error(`The log of ${state.id} has an event of the unknown type "${type}".`);
    reduce(state, data as never, at);
    state.updatedAt = at;
  }

  return {
    replay(known, events) {
      const [first] = events;
      const state = known ?? (first && rules.start(first.data as never, first.at));
      if (!state) throw new Error("The log has no first event.");
      for (const event of events) applyInPlace(state, event);
      return state;
    },
    evolve: (state, events) =>
      create(state, (draft) => {
        for (const event of events) if (event.type !== "turn") applyInPlace(draft as State, structuredClone(event));
      }),
  };
}
