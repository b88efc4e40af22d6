import { budgetTokens } from "@/server/core/models/usage";
import { foldWith } from "@/server/core/work/decider";
import { workReducers } from "@/server/core/work/evolve";
import { addCall } from "@/server/core/work/meter-state";
import { newWorkOwner } from "@/server/core/work/state";
import { questionReducers } from "./amendments/evolve";
import { emptyAmendmentsState } from "./amendments/state";
import type { RunEvent, RunEventData, WholeRunEventData } from "./events";
import { findingReducers } from "./findings/evolve";
import { hostReducers } from "./inbox/evolve";
import { issueReducers } from "./issues/evolve";
import { attemptReducers } from "./issues/evolve-attempts";
import { emptyIssuesState } from "./issues/state";
import { issueAt, must } from "./lookup";
import { planReducers } from "./plan/evolve";
import { emptyPlanState } from "./plan/state";
import { shippingReducers } from "./shipping/evolve";
import { forgeReducers } from "./shipping/evolve-forge";
import { emptyShippingState } from "./shipping/state";
import type { Reducers, Run } from "./state";
import { trainReducers } from "./train/evolve";
import { emptyTrainState } from "./train/state";
import { upcast } from "./upcast";

export function newRun({ by, ...filed }: RunEventData["run.filed"], at: number): Run {
  return {
    ...newWorkOwner(filed.id, at),
    ...filed,
    filedBy: by,
    filedAt: at,
    status: "planning",
    paused: false,
    halt: null,
    ended: null,
    readyAt: null,
    ...emptyPlanState(),
    ...emptyAmendmentsState(),
    ...emptyIssuesState(),
    ...emptyTrainState(),
    ...emptyShippingState(),
    findings: {},
    inbox: {},
  };
}

const wholeRunReducers: Reducers<WholeRunEventData & Pick<RunEventData, "model.settled">> = {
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
  "lessons.given": () => {},
  "mcp.used": (run, use) => {
    run.mcpUses = [...(run.mcpUses ?? []), use];
  },
  "trial.ended": (run, _, at) => {
    run.ended = { how: "compared", at };
  },
  "budget.fitted": (run, { issue: key, part, usd }) => {
    const issue = issueAt(run, key);
    issue.allowedUsd = { ...issue.allowedUsd, [part]: usd };
    // The meter raises the alarm again if it still holds under the new limit.
    const budget = `issue:${key}:usd`;
    if (run.meter.alerts[budget]?.spent === false) delete run.meter.alerts[budget];
  },
  "model.settled": (run, call, at) => {
    workReducers["model.settled"](run, call, at);
    const tokens = budgetTokens(call.usage);
    if (call.reservation.issue === null || tokens === 0) return;
    const { spending, attempts } = issueAt(run, call.reservation.issue);
    addCall(spending, call.usage, call.usd);
    const attempt = attempts.at(-1);
    if (attempt) attempt.tokens += tokens;
  },
};

const reducers: Reducers<Omit<RunEventData, "turn" | "text.purged">> = {
  ...workReducers,
  ...wholeRunReducers,
  ...planReducers,
  ...questionReducers,
  ...issueReducers,
  ...attemptReducers,
  ...findingReducers,
  ...hostReducers,
  ...trainReducers,
  ...shippingReducers,
  ...forgeReducers,
};

export const { evolve, replay } = foldWith<Run, RunEvent>({ start: newRun, reducers, upcast });
