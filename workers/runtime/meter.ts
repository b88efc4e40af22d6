import { randomUUID } from "node:crypto";
import type pg from "pg";
import { parseModelId } from "@/server/core/models/model-id";
import type { TokenUsage } from "@/server/core/models/usage";
import { alarms, askForPrice, budgetsFor, estimatedSettlement, type Funding, fund } from "@/server/core/run/budgets";
import { event, type RunEvent } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import { issueOf } from "@/server/core/run/task";
import { readModelSettings } from "@/server/models/model-settings";
import { priceOf } from "@/server/models/price-of";
import { waitFor } from "@/server/platform/log/wait-for";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import type { ModelAccess, Reservation } from "@/workers/agent/agent-host";
import { fairSlots, type InSlot } from "./fair-slots";
import type { AnyJob } from "./job";
import { monthSpending, providerHasRoom } from "./shared-limits";

interface Meter {
  reserve(call: { inputTokens: number; maxOutputTokens: number }): Promise<Reservation | null>;
  /** `more` is recorded in the same transaction. Without `usage` the call settles at its reservation. */
  settle(id: string, usage: TokenUsage | null, more: RunEvent[]): Promise<void>;
}

const MILLION = 1_000_000;

/** Where a provider is limited, callers queue here in fair turns, and only the first in line asks the database. */
const turnstiles = new Map<string, InSlot>();

/** The one place that every model call passes: it reserves budget before, and records usage after. */
export async function openMeter(job: AnyJob, { role, model }: { role: string; model: ModelAccess }): Promise<Meter> {
  let settings = await readModelSettings();
  const { limits } = settings;
  const costOf = (usage: Partial<TokenUsage>): number | null => priceOf(settings, model, usage);
  const issue = issueOf(job.task);
  const budgets = async (run: Run, client: pg.PoolClient): Promise<ReturnType<typeof budgetsFor>> =>
    budgetsFor(run, { issue, role, month: await monthSpending(client, run) });
  const settlements = new Map<string, () => void>();

  async function tryReserve(call: {
    inputTokens: number;
    maxOutputTokens: number;
  }): Promise<Reservation | Funding["kind"] | "crowded"> {
    const { provider } = parseModelId(model.id);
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
    let answer: Reservation | Funding["kind"] | "crowded" = "crowded";
    await job.record(async (run, { client }) => {
      const drawnOn = await budgets(run, client);
      // A conversation's limit in dollars is the product's own, not one that somebody relies on.
      const question = price || run.chat ? undefined : askForPrice(drawnOn, model.id);
      const funding: Funding = question ? { kind: "spent", event: question } : fund(drawnOn, { ...call, price });
      answer = funding.kind;
      if (funding.kind !== "granted") return funding.kind === "spent" ? [funding.event] : [];
      answer = "crowded";
      if (!(await providerHasRoom(client, provider, limits[provider]))) return [];
      const { outputTokens } = funding;
      const id = randomUUID();
      answer = { id, maxOutputTokens: outputTokens };
      const usd = price && price.input + price.perOutputToken * outputTokens;
      return [
        event("model.reserved", {
          id,
          work: job.key,
          token: job.token,
          role,
          issue,
          model: model.id,
          inputTokens,
          outputTokens,
          usd,
        }),
      ];
    });
    return answer;
  }

  function takeTurn(call: Parameters<Meter["reserve"]>[0]): ReturnType<typeof tryReserve> {
    const { provider } = parseModelId(model.id);
    if (!limits[provider]) return tryReserve(call);
    const turnstile = turnstiles.get(provider) ?? fairSlots(1);
    turnstiles.set(provider, turnstile);
    return turnstile(
      { project: job.run.projectId, run: job.run.id, priority: job.work.priority, signal: job.signal },
      () =>
        waitFor({ stream: null, signal: job.signal, everyMs: 500 }, async () => {
          const answer = await tryReserve(call);
          return answer === "crowded" ? undefined : answer;
        }),
    );
  }

  async function ask(call: Parameters<Meter["reserve"]>[0]): Promise<Reservation | null | undefined> {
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
        const settled = await job.recordPaid((run) => {
          const reservation = run.meter.reservations[id];
          // An earlier try was committed, and its answer lost.
          if (!reservation) return [];
          return [
            ...more,
            usage
              ? event("model.settled", { reservation, usage, usd: costOf(usage), estimated: false })
              : estimatedSettlement(reservation),
          ];
        });
        const monthly = settled.policy.monthTokens !== null || settled.policy.monthUsd !== null;
        if (monthly || alarms(settled, budgetsFor(settled, { issue, role, month: null })).length > 0) {
          await job.recordPaid(async (run, { client }) => alarms(run, await budgets(run, client)));
        }
      } finally {
        settlements.get(id)?.();
        settlements.delete(id);
      }
    },
  };
}
