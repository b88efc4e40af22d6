import { MillwrightError } from "../errors";
import type { Finding, FindingStatus } from "./findings/state";
import type { Attempt, Issue, IssueCommit, Prepared } from "./issues/state";
import type { Contract } from "./plan/contract";
import type { Plan } from "./plan/state";
import type { Run } from "./state";

/** Asserts a value that the run's rules guarantee. A failure is a bug in Millwright. */
export function must<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Error(`The run has no ${what}.`);
  return value;
}

function named<T>(record: Record<string, T>, name: string, what: string): T {
  if (!Object.hasOwn(record, name)) throw new MillwrightError("not-found", `This run has no ${what} "${name}".`);
  return record[name] as T;
}

export function issueAt(run: Pick<Run, "issues">, key: string): Issue {
  return named(run.issues, key, "issue");
}

export function findingAt(run: Pick<Run, "findings">, id: string): Finding {
  return named(run.findings, id, "finding");
}

export function planAt(run: Pick<Run, "plans">, version: number): Plan {
  const plan = run.plans[version - 1];
  if (!plan) throw new MillwrightError("not-found", `This run has no plan version ${version}.`);
  return plan;
}

export function lastAttempt(issue: Issue): Attempt {
  return must(issue.attempts.at(-1), `attempt at ${issue.contract.key}`);
}

/** An issue's latest attempt, which must have been prepared, with its `base`, `start` and `conflicts`. */
export function preparedAttempt(issue: Issue): Attempt & Prepared {
  const attempt = lastAttempt(issue);
  return { ...attempt, ...must(attempt.prepared, "base") };
}

/** The attempt that submitted this commit. */
export function attemptOf(run: Pick<Run, "issues">, { key, commit }: IssueCommit): Attempt | undefined {
  return issueAt(run, key).attempts.findLast(({ submission }) => submission?.commit === commit);
}

export function issuesInOrder(run: Pick<Run, "issues" | "order">): Issue[] {
  return run.order.map((key) => issueAt(run, key));
}

/** The findings that were raised on the issue or routed to it. */
export function findingsOf(run: Pick<Run, "findings">, issue: Issue): Finding[] {
  return issue.findings.map((id) => findingAt(run, id));
}

/** The findings with this status that the issue must mend. */
export function findingsToMend(run: Pick<Run, "findings">, issue: Issue, status: FindingStatus): Finding[] {
  return findingsOf(run, issue).filter((each) => each.issue === issue.contract.key && each.status === status);
}

/** An issue merges more than once when changes to it are requested. */
export function mergedAttempts(issue: Issue): Attempt[] {
  return issue.attempts.filter(({ merged }) => merged);
}

/** An issue that was sent back after it merged has merged work, though its status is no longer `merged`. */
export function hasMergedWork(issue: Issue): boolean {
  return mergedAttempts(issue).length > 0;
}

export function submittedFiles(attempts: readonly Attempt[]): string[] {
  return attempts.flatMap(({ submission }) => submission?.files ?? []);
}

export function mergedFiles(issue: Issue): string[] {
  return submittedFiles(mergedAttempts(issue));
}

export function isFinished(issue: Issue): boolean {
  return issue.status === "merged" || issue.status === "dropped";
}

export function claimsOf(issue: Issue): string[] {
  return [...issue.contract.claims, ...issue.granted];
}

/** The run's integration head or, before a plan is signed, its base. */
export function headOf(run: Pick<Run, "integration" | "survey">): string {
  return run.integration?.head ?? must(run.survey, "survey").base;
}

/** Such an issue must bring a test that fails without it. */
export function changesBehaviour({ kind }: Pick<Contract, "kind">): boolean {
  return kind === "feature" || kind === "fix";
}
