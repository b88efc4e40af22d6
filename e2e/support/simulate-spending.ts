import { type Conversation, callsOf, forecastPricing } from "@/server/core/models/conversations";
import { dearestPrice, type Pricing } from "@/server/core/models/price";
import type { TokenUsage } from "@/server/core/models/usage";
import { budgetsFor, fitBudgets } from "@/server/core/run/budgets";
import { event, type RunEvent } from "@/server/core/run/events";
import { replay } from "@/server/core/run/evolve";
import type { Run } from "@/server/core/run/state";
import { askForPrice, fund } from "@/server/core/work/budgets";
import { given, type Step, signed } from "./given-run";

/** With room for a high effort of thinking. */
const OUTPUT_LIMIT = 48_000;

export interface Call {
  role: string;
  usage: TokenUsage;
}

export function callsOfIssue(issue: Record<string, Conversation>, isCached = true): Call[] {
  return Object.entries(issue).flatMap(([role, each]) => callsOf(each, isCached).map((usage) => ({ role, usage })));
}

/**
 * Makes each issue's calls through the real funding rules, all issues in step, so that their reservations are held at
 * once. `cappedCalls` were allowed less output than they asked for.
 */
export function simulateSpending(options: {
  issues: Call[][];
  pricing(role: string): Pricing;
  model?: string;
  settings?: object;
  steps?: Step;
}): { run: Run; spent: string[]; waits: number; cappedCalls: number } {
  const queues = new Map(options.issues.map((calls, index) => [`i${index}`, [...calls]]));
  const contracts = Object.fromEntries([...queues.keys()].map((key) => [key, {}]));
  const run = structuredClone(given(signed(contracts, options.settings), options.steps ?? []));
  const apply = (...events: RunEvent[]): Run =>
    replay(
      run,
      events.map((each) => ({ ...each, at: 0 })),
    );
  const result = { run, spent: [] as string[], waits: 0, cappedCalls: 0 };
  while (queues.size > 0) {
    const settlements: RunEvent[] = [];
    for (const [issue, queue] of queues) {
      const [call] = queue;
      if (!call) {
        queues.delete(issue);
        continue;
      }
      const { role, usage } = call;
      const { inputTokens } = usage;
      const pricing = options.pricing(role);
      const price = dearestPrice(pricing, inputTokens);
      const forecast = forecastPricing({ id: options.model ?? "anthropic:any" }, pricing);
      apply(...fitBudgets(run, { issue, role, model: "model", pricing: forecast }));
      const budgets = budgetsFor(run, { issue, role, month: null });
      if (!price && askForPrice(budgets, "model")) throw new Error("The call waits for a price.");
      const funding = fund(budgets, { inputTokens, maxOutputTokens: OUTPUT_LIMIT, price });
      if (funding.kind === "wait") result.waits += 1;
      else if (funding.kind === "spent") {
        if (funding.event.type === "budget.alerted") result.spent.push(funding.event.data.budget);
        queues.delete(issue);
      } else {
        const { outputTokens } = funding;
        if (outputTokens < OUTPUT_LIMIT) result.cappedCalls += 1;
        const usd = price && price.input + price.perOutputToken * outputTokens;
        const booking = { id: issue, work: "", token: "", role, issue, model: "model", at: 0 };
        const reservation = { ...booking, inputTokens, outputTokens, usd };
        run.meter.reservations[issue] = reservation;
        const used = { ...usage, outputTokens: Math.min(usage.outputTokens, outputTokens) };
        settlements.push(event("model.settled", { reservation, usage: used, usd: pricing(used), estimated: false }));
        queue.shift();
      }
    }
    apply(...settlements);
  }
  return result;
}
