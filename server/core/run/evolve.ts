import { create } from "mutative";
import { isChatId, newChat } from "../chat/chat";
import { chatReducers } from "../chat/evolve-chat";
import type { Reducers, RunEvent, RunEventData, RunEventType, TypesOf } from "./events";
import { libraryReducers } from "./evolve-library";
import { workReducers } from "./evolve-work";
import { findingReducers } from "./findings/evolve";
import { emptyFindingsState } from "./findings/state";
import { issueReducers } from "./issues/evolve";
import { attemptReducers } from "./issues/evolve-attempts";
import { emptyIssuesState } from "./issues/state";
import { must, noSpending } from "./lookup";
import { planReducers } from "./plan/evolve";
import { emptyPlanState } from "./plan/state";
import { shippingReducers } from "./shipping/evolve";
import { forgeReducers } from "./shipping/evolve-forge";
import { emptyShippingState } from "./shipping/state";
import type { Run } from "./state";
import { trainReducers } from "./train/evolve";
import { emptyTrainState } from "./train/state";
import { upcast } from "./upcast";

export function newRun({ by, ...filed }: RunEventData["run.filed"], at: number): Run {
  return {
    ...filed,
    ...(isChatId(filed.id) && { chat: newChat() }),
    filedBy: by,
    filedAt: at,
    updatedAt: at,
    status: "planning",
    paused: false,
    halt: null,
    ended: null,
    readyAt: null,
    ...emptyPlanState(),
    ...emptyIssuesState(),
    ...emptyFindingsState(),
    ...emptyTrainState(),
    ...emptyShippingState(),
    work: {},
    workCount: 0,
    stuck: {},
    retries: {},
    meter: {
      total: noSpending(),
      usage: { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 },
      estimatedCalls: 0,
      roles: {},
      abandoned: 0,
      reservations: {},
      raised: {},
      alerts: {},
    },
    inbox: {},
  };
}

const runReducers: Reducers<
  Exclude<TypesOf<"run" | "autonomy" | "inbox">, keyof typeof planReducers | keyof typeof shippingReducers>
> = {
  "run.filed": () => {},
  "autonomy.applied": () => {},
  "run.paused": (run) => {
    run.paused = true;
  },
  "run.resumed": (run) => {
    run.paused = false;
    run.halt = null;
  },
  "run.cancelled": (run, _, at) => {
    run.ended = { how: "cancelled", at };
  },
  "run.halted": (run, { reason }) => {
    run.halt = reason;
  },
  "run.status": (run, { status }, at) => {
    run.status = status;
    if (status === "ready") run.readyAt ??= at;
  },
  "run.policy": (run, { policy, withdrawn }) => {
    run.policy = policy;
    run.approvals = run.approvals.filter(({ by }) => !withdrawn.includes(by.id));
    // The meter raises them again if they still hold under the new limits.
    run.meter.alerts = {};
  },
  "inbox.opened": (run, need, at) => {
    const earlier = run.inbox[need.key];
    run.inbox[need.key] = { ...need, at: earlier?.at ?? at, assignee: earlier?.assignee ?? null };
  },
  "inbox.closed": (run, { key }) => {
    delete run.inbox[key];
  },
  "inbox.assigned": (run, { key, assignee }) => {
    must(run.inbox[key], "such inbox item").assignee = assignee;
  },
};

const reducers: Reducers<Exclude<RunEventType, "turn" | "text.purged">> = {
  ...runReducers,
  ...planReducers,
  ...issueReducers,
  ...attemptReducers,
  ...findingReducers,
  ...trainReducers,
  ...shippingReducers,
  ...workReducers,
  ...libraryReducers,
  ...forgeReducers,
  ...chatReducers,
};

function applyInPlace(run: Run, stored: RunEvent & { version?: number }, at: number): void {
  const { type, data } = (stored.version ?? 3) < 3 ? upcast(run, stored) : stored;
  if (type === "turn" || type === "text.purged") return;
  (reducers[type] as (run: Run, data: unknown, at: number) => void)(run, data, at);
  run.updatedAt = at;
}

/** Reads a log from its start, a page at a time. For speed it changes `run` itself, which nobody else may hold. */
export function replay(run: Run | null, events: readonly (RunEvent & { at: number })[]): Run {
  const [first] = events;
  const state = run ?? (first?.type === "run.filed" ? newRun(first.data, first.at) : null);
  for (const each of events) applyInPlace(must(state, "first event"), each, each.at);
  return must(state, "first event");
}

/** The run after these events. What they leave alone keeps its identity, which is how projections see change. */
export function evolve(run: Run, events: readonly (RunEvent & { at: number })[]): Run {
  return create(run, (draft) => {
    for (const { at, ...happened } of events) {
      if (happened.type !== "turn") applyInPlace(draft as Run, structuredClone(happened), at);
    }
  });
}
