import { budgetTokens } from "@/server/core/models/usage";
import { countRepeat } from "./cache-misses";
import type { ReducersOf } from "./decider";
import type { WorkEventData } from "./events";
import { addCall, noSpending } from "./meter-state";
import { type AnyTask, taskKey, type Work, type WorkOwner } from "./state";

function workAt({ id, work }: WorkOwner, key: string): Work {
  if (!work[key]) throw new Error(`${id} has no work "${key}".`);
  return work[key];
}

export const workReducers: ReducersOf<WorkOwner, Omit<WorkEventData<AnyTask>, "turn" | "text.purged">> = {
  "work.requested": (owner, work, at) => {
    owner.workCount += 1;
    owner.work[taskKey(work.task)] = {
      ...work,
      requestedAt: at,
      startedAt: null,
      lease: null,
      delay: null,
      model: null,
      spending: noSpending(),
    };
  },
  "work.started": (owner, { key, token, worker }, at) => {
    const work = workAt(owner, key);
    work.lease = { token, worker, at };
    work.startedAt ??= at;
  },
  "work.delayed": (owner, { key, reason, until, fault }) => {
    const work = workAt(owner, key);
    work.lease = null;
    work.delay = { faults: fault ? (work.delay?.faults ?? 0) + 1 : 0, reason, until };
  },
  "work.stuck": (owner, { key, ...stuck }) => {
    owner.stuck[key] = stuck;
  },
  "work.forgotten": (owner, { key }) => {
    delete owner.stuck[key];
  },
  "work.retried": (owner, { key }, at) => {
    const work = owner.work[key];
    if (work?.delay) work.delay = { faults: 0, reason: work.delay.reason, until: at };
    else owner.retries[key] = (owner.retries[key] ?? 0) + 1;
    delete owner.stuck[key];
  },
  "work.ended": (owner, { key, work, abandoned }) => {
    if (abandoned) owner.meter.abandoned += work.spending.tokens;
    delete owner.work[key];
  },
  "model.reserved": (owner, reservation, at) => {
    owner.meter.reservations[reservation.id] = { ...reservation, at };
    workAt(owner, reservation.work).model = reservation.model;
  },
  "model.settled": (owner, { reservation, usage, usd, estimated }) => {
    const { meter } = owner;
    const work = owner.work[reservation.work];
    delete meter.reservations[reservation.id];
    if (budgetTokens(usage) === 0) return;
    meter.roles[reservation.role] ??= noSpending();
    for (const spending of [meter.total, meter.roles[reservation.role], work?.spending]) {
      if (spending) addCall(spending, usage, usd);
    }
    for (const part of ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"] as const) {
      meter.usage[part] += usage[part];
    }
    if (usage.hourCacheWriteTokens)
      meter.usage.hourCacheWriteTokens = (meter.usage.hourCacheWriteTokens ?? 0) + usage.hourCacheWriteTokens;
    if (estimated) meter.estimatedCalls += 1;
    if (estimated || !work) return;
    // A reply has come, so the faults are no longer in a row.
    work.delay = null;
    countRepeat(meter, work, reservation.model, usage);
  },
  "cache.missed": ({ meter }, notice) => {
    meter.cacheNotices = { ...meter.cacheNotices, [notice.model]: notice };
  },
  "cache.dismissed": ({ meter }, { model }) => {
    const notice = meter.cacheNotices?.[model];
    if (notice) notice.dismissed = true;
  },
  "budget.alerted": ({ meter }, alert) => {
    meter.alerts[alert.budget] = alert;
  },
  "budget.cleared": ({ meter }, { budget }) => {
    delete meter.alerts[budget];
  },
  "budget.raised": ({ meter }, { budget, limit }) => {
    meter.raised[budget] = limit;
    delete meter.lowered[budget];
    delete meter.alerts[budget];
  },
  "budget.lowered": ({ meter }, { budget, limit }) => {
    meter.lowered[budget] = limit;
    delete meter.raised[budget];
    delete meter.alerts[budget];
  },
};
