import type { Checks, Ingredient } from "@/server/core/run/issue-state";
import { issueAt, issuesInOrder, must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { TestBlobs, TestNames, TestResult } from "@/server/core/validation";
import { readBlob } from "@/server/platform/log/blobs";
import { checkTree } from "@/workers/gates/check-tree";
import type { GateHost, GateResult } from "@/workers/gates/gate-host";
import type { Bench } from "./bench";

export interface Excuses {
  alreadyRed: TestNames;
  quarantined: string[];
  retires: string[];
}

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

/** Gates on a commit that is not the one being judged, so their results are no validations. A pass is often cached. */
export async function gateAside(
  host: GateHost,
  options: { commit: string; since: string; gates?: string[] } & Excuses,
): Promise<GateResult[]> {
  const { commit, since, gates: names, ...excuses } = options;
  const gates = host.settings.gates.filter(({ name }) => names?.includes(name) ?? true);
  const quiet = { ...host, settings: { ...host.settings, gates }, record: async () => {}, onOutput: () => {} };
  const changes = await host.repository.changes(since, commit);
  return checkTree({ ...excuses, host: quiet, commit, changes, allGates: true, expected: {} });
}

/**
 * The tests that must still pass on top of an integration head. The default branch may remove tests of its own, so
 * a merge of it answers for those that pass there, and those that the run added.
 */
export async function expectedOn(
  bench: Bench,
  host: GateHost,
  { head, upstream }: { head: TestBlobs; upstream: string | null },
): Promise<TestNames> {
  const passing = await readPassing(bench, head);
  if (upstream === null) return passing;
  const { signed, survey } = bench.job.run;
  const onBase = await readPassing(bench, must(signed, "signed plan").baseline.tests);
  const results = await gateAside(host, {
    ...(await excusesFor(bench, [])),
    commit: upstream,
    since: must(survey, "survey").base,
  });
  return Object.fromEntries(
    results.map(({ gate, tests }) => {
      const theirs = passingNames(tests ?? []);
      return [gate, [...theirs, ...without(without(passing[gate] ?? [], onBase[gate] ?? []), theirs)]];
    }),
  );
}

/** What the signed plan, and people since, have excused in a tree that holds these issues. */
export function excusesFor(bench: Bench, issues: readonly Pick<Ingredient, "key">[]): Promise<Excuses> {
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
