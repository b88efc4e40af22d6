import type { ReactNode } from "react";
import { describeExpectedCost, type ExpectedCost } from "@/server/core/run/plan/describe-cost";
import { TEXT_TONES } from "./status";

export function CostRange({ cost, budgetUsd }: { cost: ExpectedCost; budgetUsd?: number }): ReactNode {
  const { figure, source, warning } = describeExpectedCost(cost, budgetUsd);
  return (
    <span className="grid">
      <span className="font-semibold tabular-nums">{figure}</span>
      <span className="caption">{source}</span>
      {warning && <span className={TEXT_TONES.warning}>{warning}</span>}
    </span>
  );
}
