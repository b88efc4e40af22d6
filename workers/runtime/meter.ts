import { randomUUID } from "node:crypto";
import type pg from "pg";
import { parseModelId } from "@/server/core/models/model-id";
import type { Provider } from "@/server/core/models/providers";
import type { TokenUsage } from "@/server/core/models/usage";
import { alarms, askForPrice, type Budget, estimatedSettlement, type Funding, fund } from "@/server/core/work/budgets";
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

const MILLION = 1_000_000;

/** Where a provider is limited, callers queue here in fair turns, and only the first in line asks the database. */
const turnstiles = new Map<string, InSlot>();

/** The one place that every model call passes: it reserves budget before, and records usage after. */
export async function openMeter(
  job: AnyJob,
  { role, issue, model }: { role: string; issue: string | null; model: ModelAccess },
): Promise<CallMeter> {
  let settings = await readModelSettings();
  const costOf = (usage: Partial<TokenUsage>): number | null => priceOf(settings, model, usage);
  const { budgets } = deciderOf(job.owner.id);
  const allBudgets = async (owner: WorkOwner, client: pg.PoolClient): Promise<Budget[]> =>
    budgets(owner, { issue, role, month: await monthSpending(client, owner) });
  const settlements = new Map<string, () => void>();

  async function tryReserve(call: AskedCall, provider: Provider): Promise<MeterAnswer> {
    const { inputTokens } = call;
    // Priced as if all of it were written to the cache, which is the dearest case.
    const asked = { inputTokens, cacheWriteTokens: inputTokens };
    // A price may have been given since the work began.
    if (costOf(asked) === null) settings = await readModelSettings();
    const input = costOf(asked);
    const price =
      input === null
        ? null
        : { input, perOutputToken: ((costOf({ ...asked, outputTokens: MILLION }) ?? input) - input) / MILLION };
    let answer: MeterAnswer = "crowded";
    await job.record(async (owner, { client }) => {
      const drawnOn = await allBudgets(owner, client);
      const question = price ? undefined : askForPrice(drawnOn, model.id);
      const funding: Funding = question ? { kind: "spent", event: question } : fund(drawnOn, { ...call, price });
      answer = funding.kind === "granted" ? "crowded" : funding.kind;
      if (funding.kind !== "granted") return funding.kind === "spent" ? [funding.event] : [];
      if (!(await providerHasRoom(client, provider, settings.limits[provider]))) return [];
      const { outputTokens } = funding;
      const id = randomUUID();
      answer = { id, maxOutputTokens: outputTokens };
      const usd = price && price.input + price.perOutputToken * outputTokens;
      const booking = { id, work: job.key, token: job.token, role, issue, model: model.id };
      return [{ type: "model.reserved", data: { ...booking, inputTokens, outputTokens, usd } }];
    });
    return answer;
  }

  function takeTurn(call: AskedCall): Promise<MeterAnswer> {
    const { provider } = parseModelId(model.id);
    if (!settings.limits[provider]) return tryReserve(call, provider);
    const turnstile = turnstiles.get(provider) ?? fairSlots(1);
    turnstiles.set(provider, turnstile);
    return turnstile(
      { project: job.owner.projectId ?? "", run: job.owner.id, priority: job.work.priority, signal: job.signal },
      () =>
        waitFor({ stream: null, signal: job.signal, everyMs: 500 }, async () => {
          const answer = await tryReserve(call, provider);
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
          return [
            ...more,
            usage
              ? { type: "model.settled", data: { reservation, usage, usd: costOf(usage), estimated: false } }
              : estimatedSettlement(reservation),
          ];
        });
        // The month's spending takes a lock and a query, which most calls can do without.
        const mayAlarm =
          hasMonthBudget(settled.policy) ||
          alarms(settled.meter, budgets(settled, { issue, role, month: null })).length > 0;
        if (mayAlarm)
          await job.recordPaid(async (owner, { client }) => alarms(owner.meter, await allBudgets(owner, client)));
      } finally {
        settlements.get(id)?.();
        settlements.delete(id);
      }
    },
  };
}
