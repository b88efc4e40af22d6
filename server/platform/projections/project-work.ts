import { budgetTokens } from "@/server/core/models/usage";
import type { AnyEvent } from "@/server/core/work/decider";
import type { WorkEvent, WorkEventData } from "@/server/core/work/events";
import { costOf, type Reservation } from "@/server/core/work/meter-state";
import { type AnyTask, taskKey, type Work, type WorkOwner } from "@/server/core/work/state";
import type { LoggedEvent } from "../log/streams";
import { add, put, type Row, type RowWrite } from "../log/write-rows";
import { changed, dateOf } from "./changed";

/** Stands for the project in the rows of an owner that has none. */
export const NO_PROJECT = "";

/** Events, and the state before and after them. With no `before`, all of the state is new. */
export interface OwnerChange<State, Event> {
  before: State | null;
  after: State;
  events: readonly (Event & LoggedEvent)[];
}

/** What a task's owner knows about it, for the pages that list work. */
export type WorkLabels = Pick<Row<"Work">, "role" | "thread"> & Partial<Pick<Row<"Work">, "issueKey" | "attempt">>;

function workRow(owner: WorkOwner, work: Work, labels: WorkLabels, end?: { outcome: string; at: number }): Row<"Work"> {
  const { task, lease, delay } = work;
  return {
    id: work.id,
    runId: owner.id,
    projectId: owner.projectId ?? NO_PROJECT,
    key: taskKey(task),
    kind: task.kind,
    issueKey: null,
    attempt: null,
    ...labels,
    status: end?.outcome ?? (lease ? "running" : "waiting"),
    worker: lease?.worker ?? null,
    model: work.model,
    note: lease || end ? null : (delay?.reason ?? null),
    requestedAt: new Date(work.requestedAt),
    startedAt: dateOf(work.startedAt),
    endedAt: dateOf(end?.at),
    dueAt: new Date(lease?.at ?? delay?.until ?? work.requestedAt),
    tokens: work.spending.tokens,
    costUsd: costOf(work.spending),
  };
}

function callRow(
  bookedTo: Pick<Row<"ModelCall">, "runId" | "projectId">,
  reservation: Reservation,
  settled?: WorkEventData<never>["model.settled"],
): Row<"ModelCall"> {
  const { id, role, model, issue, at, inputTokens, outputTokens } = reservation;
  const usage = settled?.usage ?? { inputTokens, outputTokens, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return {
    id,
    ...bookedTo,
    issueKey: issue,
    role,
    model,
    provider: model.slice(0, model.indexOf(":")),
    at: new Date(at),
    open: !settled,
    estimated: settled?.estimated ?? true,
    inputTokens: usage.inputTokens,
    cacheReadTokens: usage.cacheReadTokens,
    cacheWriteTokens: usage.cacheWriteTokens,
    outputTokens: usage.outputTokens,
    tokens: budgetTokens(usage),
    costUsd: (settled ?? reservation).usd,
  };
}

function spendingRows(calls: Row<"ModelCall">[]): Row<"Spending">[] {
  const sums = new Map<string, Row<"Spending">>();
  for (const { runId, projectId, issueKey, role, model, provider, at, ...call } of calls) {
    if (call.tokens === 0) continue;
    const day = new Date(at.toISOString().slice(0, 10));
    const key = [issueKey, role, model, day.getTime()].join(" ");
    const zero = { calls: 0, unpricedCalls: 0, inputTokens: 0, outputTokens: 0, tokens: 0, usd: 0 };
    const sum = sums.get(key) ?? { runId, projectId, issueKey: issueKey ?? "", role, model, provider, day, ...zero };
    sum.calls += 1;
    sum.unpricedCalls += call.costUsd === null ? 1 : 0;
    // Rounded as the column is, so that the sum does not depend on how calls were batched.
    sum.usd += Math.round((call.costUsd ?? 0) * 1e8) / 1e8;
    for (const part of ["inputTokens", "outputTokens", "tokens"] as const) sum[part] += call[part];
    sums.set(key, sum);
  }
  return [...sums.values()];
}

/** Work and model calls: open ones from the state, and finished ones from the events that ended them. */
export function projectWork<Task extends AnyTask>(
  change: OwnerChange<WorkOwner<Task>, AnyEvent>,
  { describe, bookedTo = change.after.id }: { describe(task: Task): WorkLabels; bookedTo?: string },
): RowWrite[] {
  const { before, after } = change;
  const account = { runId: bookedTo, projectId: after.projectId ?? NO_PROJECT };
  const works: Row<"Work">[] = [];
  const settled: Row<"ModelCall">[] = [];
  for (const { type, data, at } of change.events as readonly (WorkEvent<Task> & LoggedEvent)[]) {
    if (type === "work.ended") works.push(workRow(after, data.work, describe(data.work.task), { ...data, at }));
    else if (type === "model.settled") settled.push(callRow(account, data.reservation, data));
  }
  for (const work of changed(before?.work, after.work)) works.push(workRow(after, work, describe(work.task)));
  const reserved = changed(before?.meter.reservations, after.meter.reservations).map((each) => callRow(account, each));
  return [put("Work", works), put("ModelCall", [...settled, ...reserved]), add("Spending", spendingRows(settled))];
}
