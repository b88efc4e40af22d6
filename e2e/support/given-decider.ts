import type { AnyEvent, Decider } from "@/server/core/work/decider";
import type { WorkOwner } from "@/server/core/work/state";

/** A decider's log without a database. Each step appends events and all that follows from them, as the real log does. */
export function givenLog(decider: Decider, first: AnyEvent, ...given: AnyEvent[]) {
  const at = 1_000;
  let state: WorkOwner = decider.replay(null, [{ ...first, at }]);
  /** Gives the events that follow. `finished` is the key of the work that reports these. */
  function when(events: AnyEvent[], finished?: string): AnyEvent[] {
    const timed = events.map((each) => ({ ...each, at }));
    const next = decider.reconcile(decider.evolve(state, timed), at, finished);
    state = next.state;
    return next.events;
  }
  when([]);
  for (const each of given) when([each]);
  return { when, state: () => state };
}

export const started = (key: string, token = "lease"): AnyEvent => ({
  type: "work.started",
  data: { key, token, worker: "worker" },
});

export const reserved = (work: string): AnyEvent => ({
  type: "model.reserved",
  data: {
    id: "call",
    work,
    token: "lease",
    role: "scribe",
    issue: null,
    model: "a:b",
    inputTokens: 10,
    outputTokens: 90,
    usd: 1,
  },
});

export const failed = (key: string): AnyEvent => ({
  type: "work.delayed",
  data: { key, reason: "It is down.", until: 2_000, fault: true },
});

export const typesOf = (events: AnyEvent[]): string[] => events.map(({ type }) => type);
