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
        min={unit === "usd" ? 0 : 1}
        step={unit === "usd" ? "any" : 1}
        defaultValue={suggest?.(limit) ?? limit}
      />
    </Field>
  ));
}

export async function changeBudgets(runId: string, budgets: BudgetLimit[], fields: Fields): Promise<void> {
  const changed = budgets.filter(({ budget, limit }) => fields.number(budget) !== limit);
  if (changed.length === 0) throw new Error("Enter a limit other than the present one.");
  for (const { budget, limit } of changed) {
    const edit = { shown: { limit }, overwrite: fields.overwrite };
    await trpcClient.runs.raiseBudget.mutate({ runId, budget, limit: Number(fields.number(budget)), ...edit });
  }
}

export function budgetQuestion(runId: string, budgets: BudgetLimit[]): Question {
  return {
    title: "Change a budget",
    description: "For this run only. Work that a spent budget has stopped carries on where it was.",
    fields: budgetFields(budgets),
    submit: "Change",
    success: "Budget changed",
    send: (fields) => changeBudgets(runId, budgets, fields),
  };
}
