import { DEFAULT_RUN_USD } from "@/server/core/settings/repo-settings";
import { priceKey } from "@/server/core/work/budget-alerts";
import type { BudgetAlert, Reservation, Spending } from "@/server/core/work/meter-state";
import { event, type RunEvent } from "./events";
import { issueAt, must, noSpending } from "./lookup";
import type { Run } from "./state";

const ALARM_AT = 0.7;
/** A reply capped below this is not worth buying. */
const MIN_OUTPUT_TOKENS = 256;

export interface Budget extends Omit<BudgetAlert, "spent"> {
  used: number;
  reserved: number;
  /** The limit in the settings, before a person changed it for this run. */
  configured: number;
  /** False where the limit is only the product's default. */
  chosen: boolean;
}

/** What the project has spent and reserved this month, in all its runs. */
export interface MonthSpending {
  used: Pick<Spending, "tokens" | "usd">;
  reserved: Pick<Spending, "tokens" | "usd">;
}

function reservedBy(reservations: Reservation[]): MonthSpending["reserved"] {
  return {
    tokens: reservations.reduce((sum, { inputTokens, outputTokens }) => sum + inputTokens + outputTokens, 0),
    usd: reservations.reduce((sum, { usd }) => sum + (usd ?? 0), 0),
  };
}

/** Every budget that a call by this role, for this issue, draws on. */
export function budgetsFor(
  run: Pick<Run, "signed" | "survey" | "policy" | "meter" | "issues">,
  call: { issue: string | null; role: string | null; month: MonthSpending | null },
): Budget[] {
  const survey = must(run.survey, "survey");
  const { limits } = run.signed?.settings ?? survey.settings;
  const { policy, meter } = run;
  const { issue: key, role, month } = call;
  const open = Object.values(meter.reservations);
  const runUsdChosen = policy.runUsd !== null || (survey.declaresRunUsd ?? limits.runUsd !== DEFAULT_RUN_USD);
  const budgets: Budget[] = [];
  const add = (
    scope: string,
    name: string,
    limit: Record<Budget["unit"], number | null | undefined>,
    of: MonthSpending,
    about = {},
  ): void => {
    for (const unit of ["tokens", "usd"] as const) {
      const budget = `${scope}:${unit}`;
      const configured = limit[unit];
      const [raised, lowered] = [meter.raised[budget], meter.lowered?.[budget]];
      if (configured)
        budgets.push({
          budget,
          name,
          unit,
          limit: Math.min(Math.max(configured, raised ?? 0), lowered ?? Infinity),
          configured,
          chosen: budget !== "run:usd" || runUsdChosen || (raised ?? lowered) !== undefined,
          issue: null,
          role: null,
          used: of.used[unit],
          reserved: of.reserved[unit],
          ...about,
        });
    }
  };
  add(
    "run",
    "The run's budget",
    { tokens: policy.runTokens ?? limits.runTokens, usd: policy.runUsd ?? limits.runUsd },
    { used: meter.total, reserved: reservedBy(open) },
  );
  if (key !== null) {
    const { contract, spending } = issueAt(run, key);
    const reserved = reservedBy(open.filter((each) => each.issue === key));
    const limit = { tokens: contract.budget ?? policy.issueTokens ?? limits.issueTokens, usd: policy.issueUsd };
    add(`issue:${key}`, `The budget of ${key}`, limit, { used: spending, reserved }, { issue: key });
  }
  if (role !== null) {
    const reserved = reservedBy(open.filter((each) => each.role === role));
    const limit = { tokens: policy.roleTokens[role], usd: policy.roleUsd[role] };
    add(`role:${role}`, `The ${role}'s budget`, limit, { used: meter.roles[role] ?? noSpending(), reserved }, { role });
  }
  if (month)
    add("month", "The project's budget for the month", { tokens: policy.monthTokens, usd: policy.monthUsd }, month);
  return budgets;
}

/** The budget that a key such as `issue:parse:tokens` names, without what the month has used. */
export function findBudget(run: Parameters<typeof budgetsFor>[0], key: string): Budget | undefined {
  const [scope, name = null] = key.split(":");
  const nothing = { tokens: 0, usd: 0 };
  return budgetsFor(run, {
    issue: scope === "issue" ? name : null,
    role: scope === "role" ? name : null,
    month: { used: nothing, reserved: nothing },
  }).find(({ budget }) => budget === key);
}

function alertFor({ budget, name, unit, limit, issue, role }: Budget, spent: boolean): RunEvent {
  return event("budget.alerted", { budget, name, unit, limit, issue, role, spent });
}

/** Dollars that somebody chose to cap cannot be counted without the model's price, so its calls wait for one. */
export function askForPrice(budgets: readonly Budget[], model: string): RunEvent | undefined {
  const relied = budgets.find(({ unit, chosen }) => unit === "usd" && chosen);
  if (!relied) return undefined;
  const { name, unit, limit } = relied;
  const scope = { budget: priceKey(model), issue: null, role: null };
  return event("budget.alerted", { ...scope, name, unit, limit, spent: true, unpriced: model });
}

export type Funding = { kind: "granted"; outputTokens: number } | { kind: "wait" } | { kind: "spent"; event: RunEvent };

/** Caps a call's output to what is left. One that is held up only by other reservations waits for them. */
export function fund(
  budgets: readonly Budget[],
  call: { inputTokens: number; maxOutputTokens: number; price: { input: number; perOutputToken: number } | null },
): Funding {
  const affordable = ({ unit }: Budget, left: number): number => {
    if (unit === "tokens") return left - call.inputTokens;
    // Without a price only the token budgets can hold.
    if (!call.price) return Infinity;
    const { input, perOutputToken } = call.price;
    if (perOutputToken > 0) return Math.floor((left - input) / perOutputToken);
    return input > 0 && input > left ? 0 : Infinity;
  };
  let outputTokens = call.maxOutputTokens;
  for (const budget of budgets) {
    outputTokens = Math.min(outputTokens, affordable(budget, budget.limit - budget.used));
    if (outputTokens < Math.min(MIN_OUTPUT_TOKENS, call.maxOutputTokens))
      return { kind: "spent", event: alertFor(budget, true) };
  }
  const heldUp = budgets.some(
    (budget) => affordable(budget, budget.limit - budget.used - budget.reserved) < outputTokens,
  );
  return heldUp ? { kind: "wait" } : { kind: "granted", outputTokens };
}

export function alarms(run: Run, budgets: readonly Budget[]): RunEvent[] {
  return budgets
    .filter(({ budget, used, limit }) => used >= limit * ALARM_AT && !run.meter.alerts[budget])
    .map((each) => alertFor(each, false));
}

/** A call that was cut off settles at its reservation. */
export function estimatedSettlement(reservation: Reservation): RunEvent {
  const { inputTokens, outputTokens, usd } = reservation;
  const usage = { inputTokens, outputTokens, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return event("model.settled", { reservation, usage, usd, estimated: true });
}

/** Calls can never report once their worker has lost its lease, or their run has ended. */
export function settleLostCalls(run: Run): RunEvent[] {
  return Object.values(run.meter.reservations)
    .filter(({ work, token }) => run.ended || run.work[work]?.lease?.token !== token)
    .map(estimatedSettlement);
}
