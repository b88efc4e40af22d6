import { isRetired, workingTests } from "@/server/core/gates/reports/test-names";
import type { Proof, TestResult, Validation } from "@/server/core/gates/validation";
import { issuesInOrder, mergedAttempts } from "@/server/core/run/lookup";
import type { FileState } from "@/server/core/run/reviews/state";
import type { Run } from "@/server/core/run/state";
import type { CriterionEvidence } from "./evidence";

/** What the factory itself has seen of the run's head. Everything that the evidence cites is checked against it. */
export interface HeadFacts {
  /** The tests that passed there. */
  passing: string[];
  /** Null while the branch has not been proved as a whole. */
  proof: Proof | null;
  /** Of `paths`, those that are no longer as in `then`. Nothing is known of a head or a review of 0.1.0. */
  changedSince(then: readonly FileState[] | undefined, paths: readonly string[]): string[];
  /** Whether a commit has the head's very files. Where no gate has named the head's tree, only the head itself does. */
  isSameAs(other: { commit: string; tree: string }): boolean;
}

const RED_ORDER = ["proven", "weak", "missing", "not-checked", "not-needed"] as const;

/** 0.1.0 proved each issue's own commit, and never the branch. */
function proofOfIssues(run: Run): Proof {
  const proofs = issuesInOrder(run).flatMap((issue) =>
    mergedAttempts(issue).flatMap(({ checks }) => checks?.proof ?? []),
  );
  const namesOf = (status: string): string[] => proofs.flatMap(({ red }) => (red.status === status ? red.tests : []));
  const status = RED_ORDER.find((each) => proofs.some(({ red }) => red.status === each)) ?? "not-checked";
  const measured = proofs.flatMap(({ coverage }) => coverage ?? []);
  const sum = (part: "covered" | "changed"): number => measured.reduce((total, each) => total + each[part], 0);
  const uncovered = measured.flatMap((each) => each.uncovered);
  return {
    red: { status, tests: namesOf(status), unloaded: status === "proven" ? namesOf("weak") : [] },
    coverage: measured.length > 0 ? { covered: sum("covered"), changed: sum("changed"), uncovered } : null,
    newDependencies: [...new Set(proofs.flatMap(({ newDependencies }) => newDependencies))],
    notChecked: [
      "An earlier release tested this head, so the red tests, coverage and dependencies are those of each issue's own commit.",
      ...proofs.flatMap(({ notChecked }) => notChecked),
    ],
  };
}

export function headFacts(run: Run, tests: readonly TestResult[], validations: readonly Validation[]): HeadFacts {
  const { branch, train, head } = run.integration ?? {};
  // A name can repeat, and a reader cannot tell the one that passed from the one that did not.
  const unsound = new Set(tests.filter(({ status }) => status === "failed").map(({ name }) => name));
  const passing = new Set(workingTests(tests).filter((name) => !unsound.has(name)));
  const proof = branch ? branch.proof : train ? proofOfIssues(run) : null;
  const onHead = (names: string[] = []): string[] => [...new Set(names)].filter((name) => passing.has(name));
  const blobs = new Map(branch?.files.map(({ path, blob }) => [path, blob]));
  return {
    passing: [...passing],
    proof: proof && {
      ...proof,
      red: { ...proof.red, tests: onHead(proof.red.tests), unloaded: onHead(proof.red.unloaded) },
    },
    changedSince(then, paths) {
      const before = new Map(then?.map(({ path, blob }) => [path, blob]));
      return then && branch ? paths.filter((path) => before.get(path) !== blobs.get(path)) : [];
    },
    isSameAs: ({ commit, tree }) =>
      commit === head ||
      validations.some((each) => each.commit === head && each.purpose === "gate" && each.tree === tree),
  };
}

/** The test on the head that a reviewer meant, who names one as loosely as a planner does. */
export function citeTest(
  { passing, proof }: HeadFacts,
  named: string | null,
): Pick<CriterionEvidence, "test" | "proof"> {
  const word = named?.match(/[\p{L}\p{N}_]+/gu)?.at(-1) ?? "";
  const findIn = (names: string[] = []): string | undefined =>
    names.find((name) => name === named) ??
    names.find((name) => named && name.includes(word) && isRetired(name, [named]));
  const { status, tests, unloaded } = proof?.red ?? {};
  const [proven, weak] = status === "proven" ? [tests, unloaded] : [[], tests];
  // A name that is exact must not be taken for a looser match with a better proof.
  const test =
    (named && passing.includes(named) ? named : undefined) ?? findIn(proven) ?? findIn(weak) ?? findIn(passing);
  if (!test) return { test: null, proof: "no-test" };
  return { test, proof: proven?.includes(test) ? "red-green" : weak?.includes(test) ? "weak" : "unproven" };
}
