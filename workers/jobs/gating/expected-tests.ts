import { tally } from "@/server/core/gates/reports/test-names";
import type { TestBlobs, TestNames, TestResult } from "@/server/core/gates/validation";
import type { Checks, IssueCommit } from "@/server/core/run/issues/state";
import { issueAt, issuesInOrder, must } from "@/server/core/run/lookup";
import { readBlob } from "@/server/platform/log/blobs";
import { reveal } from "@/server/platform/log/redact";
import { checkTree, type TreeCheck } from "@/workers/gates/check-tree";
import type { GateHost, GateResult } from "@/workers/gates/gate-host";
import { certainNames, possibleNames } from "@/workers/jobs/building/attempt/garbled-names";
import type { JobContext } from "@/workers/jobs/context/job-context";

export type Excuses = Pick<TreeCheck, "onBase" | "alreadyRed" | "quarantined" | "retires">;

export function passingNames(tests: readonly TestResult[]): string[] {
  return tests.filter(({ status }) => status === "passed").map(({ name }) => name);
}

export async function readPassing(context: JobContext, blobs: TestBlobs): Promise<TestNames> {
  const read = async ([gate, hash]: [string, string]): Promise<[string, string[]]> => {
    const stored = passingNames(JSON.parse(must(await readBlob(hash), "test results").toString()));
    return [gate, await certainNames(context, await reveal(stored, context.job.stream))];
  };
  return Object.fromEntries(await Promise.all(Object.entries(blobs).map(read)));
}

/** Names can repeat, so each of `less` takes away one of `names`. */
export function without(names: readonly string[], less: readonly string[]): string[] {
  const left = tally(less);
  return names.filter((name) => {
    const count = left.get(name) ?? 0;
    left.set(name, count - 1);
    return count <= 0;
  });
}

/** Gates on a commit that is not the one being judged, so their results are no validations. A pass is often cached. */
export async function gateUnrecorded(
  host: GateHost,
  options: { commit: string; since: string; gates?: string[] } & Excuses,
): Promise<GateResult[]> {
  const { commit, since, gates: names, ...excuses } = options;
  const gates = host.settings.gates.filter(({ name }) => names?.includes(name) ?? true);
  const quiet = { ...host, settings: { ...host.settings, gates }, record: async () => {}, onOutput: () => {} };
  const changes = await host.repository.changes(since, commit);
  return checkTree({ ...excuses, host: quiet, commit, changes, expected: {} });
}

/**
 * The tests that must still pass on top of an integration head. The default branch may remove tests of its own, so
 * a merge of it answers for those that pass there, and those that the run added.
 */
export async function expectedOn(
  context: JobContext,
  host: GateHost,
  { head, upstream }: { head: TestBlobs; upstream: string | null },
): Promise<TestNames> {
  const passing = await readPassing(context, head);
  if (upstream === null) return passing;
  const { signed, integration, workToCarry, rewrites } = context.job.run;
  const since = context.survey.base;
  const excuses = await excusesFor(context, []);
  const gate = (commit: string): Promise<GateResult[]> => gateUnrecorded(host, { ...excuses, commit, since });
  // Tests that an earlier merge brought in are not the run's, and their owners may take them out again.
  const { base } = workToCarry ?? must(integration, "integration branch");
  await context.repository.restore(base);
  const onBase: TestNames =
    base === since && !rewrites
      ? await readPassing(context, must(signed, "signed plan").baseline.tests)
      : Object.fromEntries((await gate(base)).map((result) => [result.gate, passingNames(result.tests ?? [])]));
  const results = await gate(upstream);
  return Object.fromEntries(
    results.map(({ gate, tests }) => {
      const theirs = passingNames(tests ?? []);
      return [gate, [...theirs, ...without(without(passing[gate] ?? [], onBase[gate] ?? []), theirs)]];
    }),
  );
}

/** What the signed plan, and people since, have excused in a tree that holds these issues. */
export async function excusesFor(context: JobContext, issues: readonly Pick<IssueCommit, "key">[]): Promise<Excuses> {
  const { run } = context.job;
  const merged = issuesInOrder(run).filter(({ attempts }) => attempts.some((attempt) => attempt.merged));
  const { baseline } = must(run.signed, "signed plan");
  const alreadyRed = Object.entries(baseline.alreadyRed).map(async ([gate, names]) => [
    gate,
    await possibleNames(context, names),
  ]);
  const retires = [...merged, ...issues.map(({ key }) => issueAt(run, key))].flatMap(
    ({ contract }) => contract.retires,
  );
  return {
    onBase: baseline,
    alreadyRed: Object.fromEntries(await Promise.all(alreadyRed)),
    quarantined: await possibleNames(context, Object.keys(run.quarantined)),
    retires: await possibleNames(context, retires),
  };
}

export function redOf(results: readonly GateResult[]): Checks["red"] {
  return results
    .filter(({ status }) => status === "failed" || status === "error")
    .map(({ gate, failure, summary, failedTests }) => ({ gate, failure: failure ?? summary, tests: failedTests }));
}
