import { budgetTokens } from "@/server/core/models/usage";
import type { Reducers, TypesOf } from "./events";
import { isUnfunded } from "./issues/dependencies";
import { issueAt, must, noSpending } from "./lookup";
import { issueOf, roleOf, taskKey } from "./task";

export const workReducers: Reducers<TypesOf<"work" | "model" | "budget">> = {
  "work.requested": (run, work, at) => {
    run.workCount += 1;
    run.work[taskKey(work.task)] = {
      ...work,
      requestedAt: at,
      startedAt: null,
      lease: null,
      delay: null,
      model: null,
      spending: noSpending(),
    };
  },
  "work.started": (run, { key, token, worker }, at) => {
    const work = must(run.work[key], "such work");
    work.lease = { token, worker, at };
    work.startedAt ??= at;
  },
  "work.delayed": (run, { key, reason, until, fault }) => {
    const work = must(run.work[key], "such work");
    work.lease = null;
    work.delay = { faults: fault ? (work.delay?.faults ?? 0) + 1 : 0, reason, until };
  },
  "work.stuck": (run, { key, ...stuck }) => {
    run.stuck[key] = stuck;
  },
  "work.forgotten": (run, { key }) => {
    delete run.stuck[key];
  },
  "work.retried": (run, { key }, at) => {
    const delay = run.work[key]?.delay;
    if (delay) Object.assign(delay, { faults: 0, until: at });
    else run.retries[key] = (run.retries[key] ?? 0) + 1;
    delete run.stuck[key];
  },
  "work.ended": (run, { key, outcome, work }) => {
    const judged = ["review", "last-review", "verify"].includes(work.task.kind);
    const issue = issueOf(work.task);
    // A review that only waits goes on later with the same conversation.
    const waits =
      run.paused || run.halt || isUnfunded(run, issue, roleOf(work.task)) || run.issues[issue ?? ""]?.paused;
    if (outcome === "stopped" && judged && (run.ended || !waits)) run.meter.abandoned += work.spending.tokens;
    delete run.work[key];
  },
  "model.reserved": (run, reservation, at) => {
    run.meter.reservations[reservation.id] = { ...reservation, at };
    must(run.work[reservation.work], "such work").model = reservation.model;
  },
  "model.settled": (run, { reservation, usage, usd, estimated }) => {
    const { meter } = run;
    const tokens = budgetTokens(usage);
    const issue = reservation.issue === null ? null : issueAt(run, reservation.issue);
    const attempt = issue?.attempts.at(-1);
    const work = run.work[reservation.work];
    delete meter.reservations[reservation.id];
    if (tokens === 0) return;
    meter.roles[reservation.role] ??= noSpending();
    for (const spending of [meter.total, meter.roles[reservation.role], issue?.spending, work?.spending]) {
      if (!spending) continue;
      spending.tokens += tokens;
      spending.usd += usd ?? 0;
      if (usd === null) spending.unpricedCalls += 1;
    }
    for (const part of ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"] as const) {
      meter.usage[part] += usage[part];
    }
    if (attempt) attempt.tokens += tokens;
    if (estimated) meter.estimatedCalls += 1;
    else if (work) work.delay = null;
  },
  "budget.alerted": (run, alert) => {
    run.meter.alerts[alert.budget] = alert;
  },
  "budget.cleared": (run, { budget }) => {
    delete run.meter.alerts[budget];
  },
  "budget.raised": ({ meter }, { budget, limit }) => {
    meter.raised[budget] = limit;
    delete meter.lowered?.[budget];
    delete meter.alerts[budget];
  },
  "budget.lowered": ({ meter }, { budget, limit }) => {
    meter.lowered = { ...meter.lowered, [budget]: limit };
    delete meter.raised[budget];
    delete meter.alerts[budget];
  },
};
