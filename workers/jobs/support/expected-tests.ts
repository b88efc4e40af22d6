import { issueAt, issuesInOrder, must } from "@/server/core/run/lookup";
import type { Checks, Ingredient, Run, TestBlobs } from "@/server/core/run/state";
import type { TestNames, TestResult } from "@/server/core/validation";
import { readBlob } from "@/server/platform/log/blobs";
import type { GateResult } from "@/workers/gates/gate-host";
import type { Bench } from "./bench";

export function passingNames(tests: readonly TestResult[]): string[] {
  return tests.filter(({ status }) => status === "passed").map(({ name }) => name);
}

export async function readPassing(bench: Bench, blobs: TestBlobs): Promise<TestNames> {
  const read = async ([gate, hash]: [string, string]): Promise<[string, string[]]> => [
    gate,
    passingNames(JSON.parse(must(await readBlob(hash), "test results").toString())),
  ];
  return bench.reveal(Object.fromEntries(await Promise.all(Object.entries(blobs).map(read))));
}

/** Names can repeat, so each of `less` takes away one of `names`. */
export function without(names: readonly string[], less: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const name of less) left.set(name, (left.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const count = left.get(name) ?? 0;
    left.set(name, count - 1);
    return count <= 0;
  });
}

/**
 * The tests that must still pass on top of an integration head. The default branch may remove tests of its own, so
 * a merge of it answers only for those that the run added.
 */
export async function expectedOn(bench: Bench, head: TestBlobs, mergesUpstream: boolean): Promise<TestNames> {
  const passing = await readPassing(bench, head);
  if (!mergesUpstream) return passing;
  const onBase = await readPassing(bench, must(bench.job.run.signed, "signed plan").baseline.tests);
  return Object.fromEntries(Object.entries(passing).map(([gate, names]) => [gate, without(names, onBase[gate] ?? [])]));
}

/** What the signed plan, and people since, have excused in a tree that holds these issues. */
export function excusesFor(
  bench: Bench,
  issues: readonly Pick<Ingredient, "key">[],
): Promise<{ alreadyRed: TestNames; quarantined: string[]; retires: string[] }> {
  const { run } = bench.job;
  const merged = issuesInOrder(run).filter(({ attempts }) => attempts.some((attempt) => attempt.merged));
  return bench.reveal({
    alreadyRed: must(run.signed, "signed plan").baseline.alreadyRed,
    quarantined: Object.keys(run.quarantined),
    retires: [...merged, ...issues.map(({ key }) => issueAt(run, key))].flatMap(({ contract }) => contract.retires),
  });
}

export function redOf(results: readonly GateResult[]): Checks["red"] {
  return results
    .filter(({ status }) => status === "failed" || status === "error")
    .map(({ gate, failure, summary, failedTests }) => ({ gate, failure: failure ?? summary, tests: failedTests }));
}

export function checksOf(run: Run, { key, commit }: Ingredient): Checks | null {
  return issueAt(run, key).attempts.findLast(({ submission }) => submission?.commit === commit)?.checks ?? null;
}
