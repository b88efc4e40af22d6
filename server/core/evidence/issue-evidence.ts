import { isRetired } from "@/server/core/gates/reports/test-names";
import type { Proof } from "@/server/core/gates/validation";
import type { Issue } from "@/server/core/run/issues/state";
import { mergedAttempts } from "@/server/core/run/lookup";
import type { CriterionEvidence, IssueEvidence } from "./evidence";

export function proofsOf(issue: Issue): Proof[] {
  return mergedAttempts(issue).flatMap(({ checks }) => (checks ? [checks.proof] : []));
}

/** A reviewer names a test as loosely as a planner does. */
function findTest(named: string, proofs: Proof[], status: Proof["red"]["status"]): string | undefined {
  return proofs.flatMap(({ red }) => (red.status === status ? red.tests : [])).find((name) => isRetired(name, [named]));
}

function testOf(named: string | null | undefined, proofs: Proof[]): Pick<CriterionEvidence, "test" | "proof"> {
  if (!named) return { test: null, proof: "no-test" };
  const proven = findTest(named, proofs, "proven");
  if (proven) return { test: proven, proof: "red-green" };
  const weak = findTest(named, proofs, "weak");
  return weak ? { test: weak, proof: "weak" } : { test: named, proof: "unproven" };
}

function bestRed(proofs: Proof[]): Proof["red"] {
  for (const status of ["proven", "weak", "missing", "not-checked", "not-needed"] as const) {
    const reds = proofs.filter(({ red }) => red.status === status);
    if (reds.length > 0) return { status, tests: [...new Set(reds.flatMap(({ red }) => red.tests))] };
  }
  return { status: "not-checked", tests: [] };
}

export function issueEvidence(issue: Issue): IssueEvidence {
  const { key, title, kind, retires, criteria } = issue.contract;
  const shipped = mergedAttempts(issue).at(-1);
  const proofs = proofsOf(issue);
  return {
    key,
    title,
    kind,
    retires,
    status: issue.status,
    attempts: issue.attempts.length,
    shipped: shipped !== undefined,
    red: bestRed(proofs),
    criteria: criteria.map((text, index) => {
      const verdict = shipped?.review?.criteria.find(({ criterion }) => criterion === index + 1);
      return { text, met: verdict?.met ?? null, evidence: verdict?.evidence ?? "", ...testOf(verdict?.test, proofs) };
    }),
  };
}
