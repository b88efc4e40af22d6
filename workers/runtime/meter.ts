import { randomUUID } from "node:crypto";
import type pg from "pg";
import { forecastPricing } from "@/server/core/models/conversations";
import { parseModelId } from "@/server/core/models/model-id";
import { dearestPrice, type Pricing } from "@/server/core/models/price";
import { NO_USAGE, type TokenUsage } from "@/server/core/models/usage";
import { alarms, askForPrice, type Budget, estimatedSettlement, type Funding, fund } from "@/server/core/work/budgets";
import { noticeCacheMisses } from "@/server/core/work/cache-misses";
import type { WorkEvent } from "@/server/core/work/events";
import type { WorkOwner } from "@/server/core/work/state";
import { priceOf, readModelSettings } from "@/server/models/model-settings";
import { deciderOf } from "@/server/platform/log/deciders";
import { waitFor } from "@/server/platform/log/wait-for";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import type { AgentHost, CallReservation, ModelAccess } from "@/workers/agent/agent-host";
import { fairSlots, type InSlot } from "./fair-slots";
import type { AnyJob } from "./leased-job";
import { hasMonthBudget, monthSpending, providerHasRoom } from "./shared-limits";

interface CallMeter extends Pick<AgentHost, "reserve"> {
  /** `more` is recorded in the same transaction. Without `usage` the call settles at its reservation. */
  settle(id: string, usage: TokenUsage | null, more: WorkEvent[]): Promise<void>;
}

type AskedCall = Parameters<AgentHost["reserve"]>[0];
/** A call waits for other calls' reservations. It is crowded while its provider's limits leave no room. */
type MeterAnswer = CallReservation | "spent" | "wait" | "crowded";

/** Where a provider is limited, callers queue here in fair turns, and only the first in line asks the database. */
const turnstiles = new Map<string, InSlot>();

/** The one place that every model call passes: it reserves budget before, and records usage after. */
export async function openMeter(
  job: AnyJob,
  { role, issue, model }: { role: string; issue: string | null; model: ModelAccess },
): Promise<CallMeter> {
  let settings = await readModelSettings();
  const pricing: Pricing = (usage) => priceOf(settings, model, usage);
  const { budgets, fitBudgets, evolve } = deciderOf(job.owner.id);
  const allBudgets = async (owner: WorkOwner, client: pg.PoolClient): Promise<Budget[]> =>
    budgets(owner, { issue, role, month: await monthSpending(client, owner) });
  const cacheMisses = ({ meter }: WorkOwner): WorkEvent[] =>
    noticeCacheMisses(meter, { model, pricing, hasOwnPrice: model.id in settings.prices });
  const settlements = new Map<string, () => void>();

  async function tryReserve(call: AskedCall, connection: string): Promise<MeterAnswer> {
    const { inputTokens } = call;
    // A price may have been given since the work began.
    if (pricing(NO_USAGE) === null) settings = await readModelSettings();
    const price = dearestPrice(pricing, inputTokens);
    const forecast = forecastPricing(model, pricing);
    let answer: MeterAnswer = "crowded";
    await job.record(async (owner, { client, at }) => {
      const fitted = (fitBudgets?.(owner, { issue, role, model: model.id, pricing: forecast }) ?? []) as WorkEvent[];
      const timed = fitted.map((event) => ({ ...event, at }));
      const drawnOn = await allBudgets(timed.length > 0 ? evolve(owner, timed) : owner, client);
      const question = price ? undefined : askForPrice(drawnOn, model.id);
      const funding: Funding = question ? { kind: "spent", event: question } : fund(drawnOn, { ...call, price });
      answer = funding.kind === "granted" ? "crowded" : funding.kind;
      if (funding.kind !== "granted") return funding.kind === "spent" ? [...fitted, funding.event] : [];
      if (!(await providerHasRoom(client, connection, settings.limits[connection]))) return [];
      const { outputTokens } = funding;
      const id = randomUUID();
      answer = { id, maxOutputTokens: outputTokens };
      const usd = price && price.input + price.perOutputToken * outputTokens;
      const booking = { id, work: job.key, token: job.token, role, issue, model: model.id };
      return [...fitted, { type: "model.reserved", data: { ...booking, inputTokens, outputTokens, usd } }];
    });
    return answer;
  }

  function takeTurn(call: AskedCall): Promise<MeterAnswer> {
    const { connection } = parseModelId(model.id);
    if (!settings.limits[connection]) return tryReserve(call, connection);
    const turnstile = turnstiles.get(connection) ?? fairSlots(1);
    turnstiles.set(connection, turnstile);
    return turnstile(
      { project: job.owner.projectId ?? "", run: job.owner.id, priority: job.work.priority, signal: job.signal },
      () =>
        waitFor({ stream: null, signal: job.signal, everyMs: 500 }, async () => {
          const answer = await tryReserve(call, connection);
          return answer === "crowded" ? undefined : answer;
        }),
    );
  }

  /** Null means that a budget is spent, and undefined that the call must ask again when something has changed. */
  async function ask(call: AskedCall): Promise<CallReservation | null | undefined> {
    if (await isEverythingPaused()) return undefined;
    const answer = await takeTurn(call);
    if (typeof answer === "string") return answer === "spent" ? null : undefined;
    settlements.set(answer.id, job.beginCall());
    return answer;
  }

  return {
    async reserve(call) {
      const first = await ask(call);
      return first === undefined ? waitFor({ stream: null, signal: job.signal }, () => ask(call)) : first;
    },
    async settle(id, usage, more) {
      try {
        const settled = await job.recordPaid(({ meter }) => {
          const reservation = meter.reservations[id];
          // An earlier try was committed, and its answer lost.
          if (!reservation) return [];
          if (!usage) return [...more, estimatedSettlement(reservation)];
          const { estimated = false, ...counts } = usage;
          return [
            ...more,
            { type: "model.settled", data: { reservation, usage: counts, usd: pricing(counts), estimated } },
          ];
        });
        // The month's spending takes a lock and a query, which most calls can do without.
        const mayAlarm =
          hasMonthBudget(settled.policy) ||
          alarms(settled.meter, budgets(settled, { issue, role, month: null })).length > 0;
        if (mayAlarm)
          await job.recordPaid(async (owner, { client }) => alarms(owner.meter, await allBudgets(owner, client)));
        if (cacheMisses(settled).length > 0) await job.recordPaid(cacheMisses);
      } finally {
        settlements.get(id)?.();
        settlements.delete(id);
      }
    },
  };
}
