import { type Budget, type BudgetedCall, budgetsOf, type Limit, projectBudgets } from "@/server/core/work/budgets";
import { issueAt, must } from "./lookup";
import type { Run } from "./state";

type Budgeted = Pick<Run, "signed" | "survey" | "policy" | "meter" | "issues">;

/** What the whole run may spend. The project's settings go before those in the repository. */
export function runLimit({ signed, survey, policy }: Pick<Run, "signed" | "survey" | "policy">): Limit {
  const { settings, declaresRunUsd } = must(survey, "survey");
  const { limits } = signed?.settings ?? settings;
  const isDefaultUsd = policy.runUsd === null && !declaresRunUsd;
  return { tokens: policy.runTokens ?? limits.runTokens, usd: policy.runUsd ?? limits.runUsd, isDefaultUsd };
}

function issueBudgets(run: Budgeted, key: string): Budget[] {
  const { policy, meter } = run;
  const { limits } = (run.signed ?? must(run.survey, "survey")).settings;
  const { contract, spending: used } = issueAt(run, key);
  const limit = { tokens: contract.budget ?? policy.issueTokens ?? limits.issueTokens, usd: policy.issueUsd };
  return budgetsOf(meter, { scope: `issue:${key}`, name: `The budget of ${key}`, limit, used, issue: key });
}

/** Every budget that a call by this role, for this issue, draws on. */
export function budgetsFor(run: Budgeted, call: BudgetedCall): Budget[] {
  return [
    ...budgetsOf(run.meter, { scope: "run", name: "The run's budget", limit: runLimit(run), used: run.meter.total }),
    ...(call.issue === null ? [] : issueBudgets(run, call.issue)),
    ...projectBudgets(run, call),
  ];
}

/** The budget that a key such as `issue:parse:tokens` names, without what the month has used. */
export function findBudget(run: Budgeted, key: string): Budget | undefined {
  const [scope, name = null] = key.split(":");
  const nothing = { tokens: 0, usd: 0 };
  return budgetsFor(run, {
    issue: scope === "issue" ? name : null,
    role: scope === "role" ? name : null,
    month: { used: nothing, reserved: nothing },
  }).find(({ budget }) => budget === key);
}
