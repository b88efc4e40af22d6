import type { CallPrice } from "@/server/core/models/price";
import type { ProjectSettings } from "@/server/core/settings/project-settings";
import { priceKey } from "./budget-alerts";
import type { WorkEvent } from "./events";
import { type BudgetAlert, type Meter, noSpending, type Reservation, type Spending } from "./meter-state";

const ALARM_AT = 0.7;
/** A reply capped below this is not worth buying. */
const MIN_OUTPUT_TOKENS = 256;

export interface Budget extends Omit<BudgetAlert, "spent"> {
  used: number;
  reserved: number;
  /** The limit in the settings, before a person changed it. */
  configured: number;
  /** False where the limit is only the product's default. */
  chosen: boolean;
}

type Amount = Pick<Spending, "tokens" | "usd">;

/** Without a number in a unit, there is no budget in that unit. */
export interface Limit {
  tokens?: number | null;
  usd?: number | null;
  /** Nobody chose the limit in dollars, so calls without a price need not wait for one. */
  isDefaultUsd?: boolean;
  /** The units whose limit is worked out from the work so far. A person's figure takes the place of such a limit. */
  fitted?: Partial<Record<Budget["unit"], boolean>>;
}

/** What the project has spent and reserved this month, in all its work. */
export interface MonthSpending {
  used: Amount;
  reserved: Amount;
}

export interface BudgetedCall {
  issue: string | null;
  role: string | null;
  /** Null leaves the month's budget out. */
  month: MonthSpending | null;
}

interface Allowance {
  /** The start of its budgets' keys, which end in their unit. */
  scope: string;
  name: string;
  limit: Limit;
  used: Amount;
  /** By default, what the meter has reserved for `issue`, for `role`, or with neither for everything. */
  reserved?: Amount;
  issue?: string;
  role?: string;
}

function reservedBy(reservations: Reservation[]): Amount {
  return {
    tokens: reservations.reduce((sum, { inputTokens, outputTokens }) => sum + inputTokens + outputTokens, 0),
    usd: reservations.reduce((sum, { usd }) => sum + (usd ?? 0), 0),
  };
}

/** One budget for each unit that has a limit, as far as a person has raised or lowered it. */
export function budgetsOf(meter: Meter, allowance: Allowance): Budget[] {
  const { scope, name, limit, used, issue = null, role = null } = allowance;
  const isOwn = (call: Reservation): boolean => (!issue || call.issue === issue) && (!role || call.role === role);
  const reserved = allowance.reserved ?? reservedBy(Object.values(meter.reservations).filter(isOwn));
  return (["tokens", "usd"] as const).flatMap((unit) => {
    const configured = limit[unit];
    if (!configured) return [];
    const budget = `${scope}:${unit}`;
    const [raised, lowered] = [meter.raised[budget], meter.lowered[budget]];
    const own = limit.fitted?.[unit] ? (raised ?? lowered) : undefined;
    return {
      budget,
      name,
      unit,
      limit: own ?? Math.min(Math.max(configured, raised ?? 0), lowered ?? Infinity),
      configured,
      chosen: unit === "tokens" || !limit.isDefaultUsd || (raised ?? lowered) !== undefined,
      issue,
      role,
      used: used[unit],
      reserved: reserved[unit],
    };
  });
}

/** The budgets that a project sets for each role and for the month. */
export function projectBudgets(
  { policy, meter }: { policy: ProjectSettings; meter: Meter },
  { role, month }: BudgetedCall,
): Budget[] {
  const allowances: Allowance[] = [];
  if (role !== null) {
    const limit = { tokens: policy.roleTokens[role], usd: policy.roleUsd[role] };
    const used = meter.roles[role] ?? noSpending();
    allowances.push({ scope: `role:${role}`, name: `The ${role}'s budget`, limit, used, role });
  }
  if (month) {
    const limit = { tokens: policy.monthTokens, usd: policy.monthUsd };
    allowances.push({ scope: "month", name: "The project's budget for the month", limit, ...month });
  }
  return allowances.flatMap((each) => budgetsOf(meter, each));
}

function alertFor({ budget, name, unit, limit, issue, role }: Budget, spent: boolean, unpriced?: string): WorkEvent {
  return { type: "budget.alerted", data: { budget, name, unit, limit, issue, role, spent, unpriced } };
}

/** Dollars that somebody chose to cap cannot be counted without the model's price, so its calls wait for one. */
export function askForPrice(budgets: readonly Budget[], model: string): WorkEvent | undefined {
  const capped = budgets.find(({ unit, chosen }) => unit === "usd" && chosen);
  return capped && alertFor({ ...capped, budget: priceKey(model), issue: null, role: null }, true, model);
}

export type Funding =
  { kind: "granted"; outputTokens: number } | { kind: "wait" } | { kind: "spent"; event: WorkEvent };

/** Caps a call's output to what is left. One that is held up only by other reservations waits for them. */
export function fund(
  budgets: readonly Budget[],
  call: { inputTokens: number; maxOutputTokens: number; price: CallPrice | null },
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

export function alarms(meter: Meter, budgets: readonly Budget[]): WorkEvent[] {
  return budgets
    .filter(({ budget, used, limit }) => used >= limit * ALARM_AT && !meter.alerts[budget])
    .map((each) => alertFor(each, false));
}

/** A call that was cut off settles at its reservation. */
export function estimatedSettlement(reservation: Reservation): WorkEvent {
  const { inputTokens, outputTokens, usd } = reservation;
  const usage = { inputTokens, outputTokens, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return { type: "model.settled", data: { reservation, usage, usd, estimated: true } };
}
