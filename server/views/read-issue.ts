import { openQuestionOf } from "@/server/core/run/amendments/questions";
import type { Amendment, Question } from "@/server/core/run/amendments/state";
import { budgetsFor } from "@/server/core/run/budgets";
import type { Finding } from "@/server/core/run/findings/state";
import { type Offers, offersFor } from "@/server/core/run/inbox/offers";
import { describeDrop } from "@/server/core/run/issues/describe-drop";
import type { Issue } from "@/server/core/run/issues/state";
import { findingsOf, issueAt, issuesInOrder } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { readRun } from "@/server/runs/read-run";
import type { BudgetLimit } from "./live-run";
import { type PlacedValidation, readValidations } from "./read-validations";

export interface IssueView extends Pick<Run, "quarantined"> {
  issue: Issue;
  findings: Finding[];
  /** What people have said to its coder. */
  amendments: Amendment[];
  /** What its coder has asked. */
  questions: Question[];
  /** The one that its coder is waiting on. */
  openQuestion: Question | null;
  /** What else can unblock it. */
  offers: Offers;
  budgets: BudgetLimit[];
  validations: PlacedValidation[];
  /** The issues that depend on it, directly or not. */
  dependents: string[];
  /** What dropping it now would do. */
  ifDropped: string;
}

export async function readIssue({ runId, issue: key }: { runId: string; issue: string }): Promise<IssueView> {
  const [run, validations] = await Promise.all([readRun(runId), readValidations({ runId, issueKey: key })]);
  const issue = issueAt(run, key);
  const reached = new Set([key]);
  for (const { contract } of issuesInOrder(run)) {
    if (contract.dependsOn.some((each) => reached.has(each))) reached.add(contract.key);
  }
  const blocked = run.inbox[`blocked:${key}`];
  return {
    issue,
    validations,
    budgets: budgetsFor(run, { issue: key, role: null, month: null }).filter((budget) => budget.issue === key),
    findings: findingsOf(run, issue),
    amendments: run.amendments.filter((each) => each.issue === key),
    questions: run.questions.filter((each) => each.issue === key),
    openQuestion: openQuestionOf(run, key) ?? null,
    offers: blocked ? offersFor(run, blocked) : {},
    ifDropped: describeDrop(run, key),
    quarantined: run.quarantined,
    dependents: [...reached].slice(1),
  };
}
