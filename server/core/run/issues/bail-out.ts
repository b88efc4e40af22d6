import { failureSignature } from "./failure-signature";
import type { Attempt, Block, Failure, Issue } from "./state";

const MAX_ATTEMPTS = 8;
const MAX_IDENTICAL = 3;
const MAX_GATE_FIXES = 5;
const STRONGER_AFTER = 2;
/** Faults that are not the coder's use up no attempt, but they must not go round for ever either. */
const MAX_WITH_UNCOUNTED = 3 * MAX_ATTEMPTS;

export function newFailure(failure: Pick<Failure, "cause" | "text"> & { gates?: string[] }): Failure {
  const signature = failureSignature(failure.text);
  return { gates: [], ...failure, signature, counted: failure.cause !== "conflict" && failure.cause !== "person" };
}

function gateFailuresInARow(attempts: Attempt[], gate: string): number {
  const lastPass = attempts.findLastIndex(
    ({ checks, failure }) => checks && !checks.red.some((red) => red.gate === gate) && !failure?.gates.includes(gate),
  );
  return attempts.slice(lastPass + 1).filter(({ failure }) => failure?.gates.includes(gate)).length;
}

/** The limit that the issue has hit, if any. */
export function bailOut(issue: Issue): Block | null {
  const attempts = issue.attempts.slice(issue.limitsFrom);
  const failures = attempts.flatMap(({ failure }) => (failure?.counted ? [failure] : []));
  const last = failures.at(-1);
  const same = failures.slice(-MAX_IDENTICAL).filter(({ signature }) => signature === last?.signature);
  if (same.length === MAX_IDENTICAL) {
    return { limit: "identical-failures", reason: `It failed in the same way ${MAX_IDENTICAL} times in a row.` };
  }
  const gate = last?.gates.find((name) => gateFailuresInARow(attempts, name) > MAX_GATE_FIXES);
  if (gate) return { limit: "gate-fixes", reason: `${MAX_GATE_FIXES} fixes did not get the gate "${gate}" to pass.` };
  if (failures.length >= MAX_ATTEMPTS || attempts.length >= MAX_WITH_UNCOUNTED) {
    return { limit: "attempts", reason: `It has not passed after ${attempts.length} attempts.` };
  }
  return null;
}

export function needsStrongerModel(issue: Issue): boolean {
  return issue.attempts.filter(({ failure }) => failure?.counted).length >= STRONGER_AFTER;
}
