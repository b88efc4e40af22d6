import { budgetTokens } from "@/server/core/models/usage";
import type { LoggedRunEvent, RunEventData } from "@/server/core/run/events";
import { costOf } from "@/server/core/run/lookup";
import type { Run, Work } from "@/server/core/run/state";
import { issueOf, roleOf, taskKey, threadOf } from "@/server/core/run/task";
import type { Reservation } from "@/server/core/work/meter-state";
import { add, put, type Row, type Write } from "../log/write-rows";
import { changed, dateOf } from "./changed";

function workRow(run: Run, work: Work, end?: { outcome: string; at: number }): Row<"Work"> {
  const { task, lease, delay } = work;
  return {
    id: work.id,
    runId: run.id,
    projectId: run.projectId,
    key: taskKey(task),
    kind: task.kind,
    role: roleOf(task),
    issueKey: issueOf(task),
    attempt: "attempt" in task ? task.attempt : null,
    thread: threadOf(task),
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

function callRow(run: Run, reservation: Reservation, settled?: RunEventData["model.settled"]): Row<"ModelCall"> {
  const { id, role, model, issue, at, inputTokens, outputTokens } = reservation;
  const usage = settled?.usage ?? { inputTokens, outputTokens, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return {
    id,
    runId: run.aside?.runId ?? run.id,
    projectId: run.projectId,
    issueKey: issue,
    role,
    model,
    provider: model.slice(0, model.indexOf(":")),
    at: new Date(at),
    open: !settled,
    estimated: settled?.estimated ?? true,
    ...usage,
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
export function projectWork({
  before,
  after,
  events,
}: {
  before: Run | null;
  after: Run;
  events: readonly LoggedRunEvent[];
}): Write[] {
  const ended = events.flatMap(({ type, data, at }) =>
    type === "work.ended" ? [workRow(after, data.work, { outcome: data.outcome, at })] : [],
  );
  const settled = events.flatMap(({ type, data }) =>
    type === "model.settled" ? [callRow(after, data.reservation, data)] : [],
  );
  const reserved = changed(before?.meter.reservations, after.meter.reservations).map((each) => callRow(after, each));
  return [
    put("Work", [...ended, ...changed(before?.work, after.work).map((work) => workRow(after, work))]),
    put("ModelCall", [...settled, ...reserved]),
    add("Spending", spendingRows(settled)),
  ];
}
