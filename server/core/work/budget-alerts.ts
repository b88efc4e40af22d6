import type { WorkEvent } from "./events";
import type { BudgetAlert, Meter } from "./meter-state";

/** The key of the alert, and the subject of the need, that asks for a model's price. */
export function priceKey(model: string): string {
  return `price:${model}`;
}

/** The model that a need asks the price of, if it does. */
export function unpricedModelOf(subject: string | null): string | undefined {
  return subject?.match(/^price:(.+)/)?.[1];
}

export function spentAlert({ alerts }: Meter): BudgetAlert | undefined {
  return Object.values(alerts).find(({ spent }) => spent);
}

export function alertTitle({ name, spent, unpriced }: BudgetAlert): string {
  return unpriced ? `${unpriced} has no price` : `${name} is ${spent ? "spent" : "70% spent"}`;
}

export function alertDetail({ name, unit, limit, unpriced }: BudgetAlert): string {
  const amount = unit === "usd" ? `$${limit}` : `${limit.toLocaleString("en-US")} tokens`;
  return unpriced
    ? `${name} is ${amount}, and only calls with a price can be held to that. Give the model's price, or say that it is free.`
    : `The limit is ${amount}. Raising it loses nothing.`;
}

/** Lets the work go on that waits for a price or for the month's end. The meter alerts again if it has cause. */
export function clearPassingAlerts({ meter }: { meter: Meter }): WorkEvent[] {
  return Object.values(meter.alerts).flatMap(({ budget, unpriced, spent }) =>
    unpriced || (spent && budget.startsWith("month:")) ? [{ type: "budget.cleared", data: { budget } }] : [],
  );
}
