import type { ReactNode } from "react";
import { formatUsd } from "@/app/_lib/format";
import { trpcClient } from "@/app/_lib/trpc";
import type { Fields } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import type { BudgetLimit } from "@/server/views/live-run";
import type { Question } from "./acts";

export function budgetFields(budgets: BudgetLimit[], suggest?: (limit: number) => number): ReactNode {
  return budgets.map(({ budget, name, unit, limit }) => (
    <Field
      key={budget}
      label={`${name}, in ${unit === "usd" ? "dollars" : "tokens"}`}
      hint={`Now ${unit === "usd" ? formatUsd(limit) : limit.toLocaleString("en")}.`}
    >
      <Input
        name={budget}
        type="number"
        required
        min={limit}
        step={unit === "usd" ? "any" : 1}
        defaultValue={suggest?.(limit) ?? limit}
      />
    </Field>
  ));
}

export async function raiseBudgets(runId: string, budgets: BudgetLimit[], fields: Fields): Promise<void> {
  const raised = budgets.filter(({ budget, limit }) => Number(fields.number(budget)) > limit);
  if (raised.length === 0) throw new Error("Enter a limit above the present one.");
  for (const { budget } of raised)
    await trpcClient.runs.raiseBudget.mutate({ runId, budget, limit: Number(fields.number(budget)) });
}

export function budgetQuestion(runId: string, budgets: BudgetLimit[]): Question {
  return {
    title: "Raise a budget",
    description: "Work that a spent budget has stopped carries on where it was.",
    fields: budgetFields(budgets),
    submit: "Raise",
    success: "Budget raised",
    send: (fields) => raiseBudgets(runId, budgets, fields),
  };
}
