import type { Spending } from "@/server/core/work/meter-state";
import { MillwrightError } from "../errors";
import type { Finding } from "./findings/state";
import type { Attempt, Issue } from "./issues/state";
import type { Plan } from "./plan/state";
import type { Run } from "./state";

/** For what the state machine has already made sure of. */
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

export function issuesInOrder(run: Pick<Run, "issues" | "order">): Issue[] {
  return run.order.map((key) => issueAt(run, key));
}

/** Those raised on the issue, and those routed to it. */
export function findingsOf(run: Pick<Run, "findings">, issue: Issue): Finding[] {
  return issue.findings.map((id) => findingAt(run, id));
}

export function isFinished(issue: Issue): boolean {
  return issue.status === "merged" || issue.status === "dropped";
}

export function claimsOf(issue: Issue): string[] {
  return [...issue.contract.claims, ...issue.granted];
}

export function noSpending(): Spending {
  return { tokens: 0, usd: 0, unpricedCalls: 0 };
}

/** Null where any call had no known price. */
export function costOf(spending: Spending): number | null {
  return spending.unpricedCalls > 0 ? null : spending.usd;
}

/** The run's tree as it stands: its integration head, or before the signing its base. */
export function headOf(run: Pick<Run, "integration" | "survey">): string {
  return run.integration?.head ?? must(run.survey, "survey").base;
}
