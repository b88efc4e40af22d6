import { LEAST_SHARE_TOKENS, POLICY_ID } from "@/server/core/autonomy/autonomy-settings";
import { longIssueUsd } from "@/server/core/models/conversations";
import type { Pricing } from "@/server/core/models/price";
import { type Budget, type BudgetedCall, budgetsOf, type Limit, projectBudgets } from "@/server/core/work/budgets";
import { noSpending, type Spending } from "@/server/core/work/meter-state";
import { defaultIssueTokens, defaultIssueUsd, defaultRunTokens } from "./default-budgets";
import { event, type RunEvent } from "./events";
import type { Issue } from "./issues/state";
import { issueAt, must } from "./lookup";
import type { Contract } from "./plan/contract";
import type { Run } from "./state";

type Budgeted = Pick<Run, "signed" | "survey" | "policy" | "meter" | "issues">;

/** What the whole run may spend. The project's settings go before those in the repository. */
export function runLimit(
  { signed, survey, policy }: Pick<Run, "signed" | "survey" | "policy">,
  spent: Spending = noSpending(),
): Limit {
  const { settings, declaresRunUsd } = must(survey, "survey");
  const { limits } = signed?.settings ?? settings;
  const tokens = policy.runTokens ?? limits.runTokens;
  return {
    tokens: tokens ?? defaultRunTokens(spent),
    usd: policy.runUsd ?? limits.runUsd,
    isDefaultUsd: policy.runUsd === null && !declaresRunUsd,
    fitted: { tokens: tokens === undefined },
  };
}

/** The tokens that a contract or the settings give an issue, if any do. */
export function chosenIssueTokens(run: Budgeted, contract: Pick<Contract, "budget">): number | undefined {
  const { limits } = (run.signed ?? must(run.survey, "survey")).settings;
  return contract.budget ?? run.policy.issueTokens ?? limits.issueTokens;
}

/** A budget that somebody gave an issue, in either unit, is not undercut by the default in dollars. */
function hasDefaultUsd(run: Budgeted, { contract }: Issue): boolean {
  return run.policy.issueUsd === null && chosenIssueTokens(run, contract) === undefined;
}

/** A policy signs for a number of tokens, so an issue without a budget gets its share of those, not the larger default. */
function policyShare(run: Budgeted): number {
  if (run.signed?.by.id !== POLICY_ID) return Infinity;
  const chosen = Object.values(run.issues).map(({ contract }) => chosenIssueTokens(run, contract));
  const left = chosen.reduce<number>((rest, tokens = 0) => rest - tokens, run.policy.autonomy.signTokens);
  return Math.max(Math.floor(left / chosen.filter((tokens) => tokens === undefined).length), LEAST_SHARE_TOKENS);
}

function issueBudgets(run: Budgeted, key: string): Budget[] {
  const issue = issueAt(run, key);
  const { contract, spending: used } = issue;
  const tokens = chosenIssueTokens(run, contract);
  const isDefaultUsd = hasDefaultUsd(run, issue);
  const limit = {
    tokens: tokens ?? Math.min(defaultIssueTokens(used), policyShare(run)),
    usd: isDefaultUsd ? defaultIssueUsd(issue) : run.policy.issueUsd,
    isDefaultUsd,
    fitted: { tokens: tokens === undefined, usd: isDefaultUsd },
  };
  return budgetsOf(run.meter, { scope: `issue:${key}`, name: `The budget of ${key}`, limit, used, issue: key });
}

/** The first call of a role and model for an issue adds their part to its default budget in dollars. */
export function fitBudgets(
  run: Budgeted,
  { issue: key, role, model, pricing }: { issue: string | null; role: string; model: string; pricing: Pricing },
): RunEvent[] {
  if (key === null) return [];
  const [issue, part] = [issueAt(run, key), `${role} ${model}`];
  if (!hasDefaultUsd(run, issue) || issue.allowedUsd?.[part] !== undefined) return [];
  const usd = longIssueUsd(role, pricing);
  return usd ? [event("budget.fitted", { issue: key, part, usd })] : [];
}

/** Every budget that a call by this role, for this issue, draws on. */
export function budgetsFor(run: Budgeted, call: BudgetedCall): Budget[] {
  return [
    ...budgetsOf(run.meter, {
      scope: "run",
      name: "The run's budget",
      limit: runLimit(run, run.meter.total),
      used: run.meter.total,
    }),
    ...(call.issue === null ? [] : issueBudgets(run, call.issue)),
    ...projectBudgets(run, call),
  ];
}

/** The run's limit in dollars as it is now. */
export function runBudgetUsd(run: Budgeted): number | undefined {
  return findBudget(run, "run:usd")?.limit;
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
