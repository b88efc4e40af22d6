// Apart from the sums, so that pages do not load the price list.
import { formatUsd, plural } from "@/server/core/text/format";

/** What a whole run is likely to cost, in dollars. */
export type ExpectedCost =
  | {
      kind: "range";
      lowUsd: number;
      highUsd: number;
      /** How many past runs it comes from. With none, it comes from the model of conversations. */
      pastRuns: number;
      /** The roles that it leaves out, since people's own agents do them. */
      attended: string[];
      /** It leaves out planning too, where that was done without a price. */
      lacksPlanning: boolean;
    }
  | { kind: "unknown"; unpriced: string[] };

/** The figure, where it comes from, and a warning if the run's budget is below it. */
export function describeExpectedCost(
  cost: ExpectedCost,
  budgetUsd?: number,
): { figure: string; source: string; warning: string | null } {
  if (cost.kind === "unknown") {
    const source = `${cost.unpriced.join(" and ")} ${cost.unpriced.length > 1 ? "have" : "has"} no price.`;
    return { figure: "Unknown", source, warning: null };
  }
  const { lowUsd, highUsd, pastRuns, attended, lacksPlanning } = cost;
  const leftOut = [
    ...attended.map((role) => `the attended ${role}`),
    ...(lacksPlanning ? ["the unpriced planning"] : []),
  ];
  const from =
    pastRuns > 0
      ? `From ${plural(pastRuns, "past run")} of this project`
      : "From typical conversations at the models' prices";
  const isOver = budgetUsd !== undefined && highUsd > budgetUsd;
  return {
    figure: [...new Set([lowUsd, highUsd].map(formatUsd))].join(" to "),
    source: `${from}${leftOut.length > 0 ? `, without ${leftOut.join(" or ")}` : ""}.`,
    warning: isOver
      ? `The cost ${lowUsd > budgetUsd ? "is likely to" : "may"} exceed the run's budget of ${formatUsd(budgetUsd)}, at which the run pauses.`
      : null,
  };
}

export function expectedCostLine(cost: ExpectedCost, budgetUsd?: number): string {
  const { figure, source, warning } = describeExpectedCost(cost, budgetUsd);
  return [`${figure}.`, source, warning].filter(Boolean).join(" ");
}
