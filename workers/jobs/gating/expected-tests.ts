import { namesWith, tally } from "@/server/core/gates/reports/test-names";
import type { BaseFacts, TestBlobs, TestNames } from "@/server/core/gates/validation";
import type { Checks, IssueCommit } from "@/server/core/run/issues/state";
import { hasMergedWork, issueAt, issuesInOrder, must } from "@/server/core/run/lookup";
import { readBlob } from "@/server/platform/log/blobs";
import { reveal } from "@/server/platform/log/redact";
import { checkTree, redChecksOn, type TreeCheck } from "@/workers/gates/check-tree";
import type { GateHost, GateResult } from "@/workers/gates/gate-host";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { certainNames, possibleNames } from "./garbled-names";

type Excuses = Pick<TreeCheck, "onBase" | "alreadyRed" | "quarantined" | "retires">;

export async function readPassing(context: JobContext, blobs: TestBlobs): Promise<TestNames> {
  const read = async ([gate, hash]: [string, string]): Promise<[string, string[]]> => {
    const stored = namesWith(JSON.parse(must(await readBlob(hash), "test results").toString()), "passed");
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
  { host, ...excuses }: Excuses & { host: GateHost },
  { commit, since, gates: names }: { commit: string; since: string; gates?: string[] },
): Promise<GateResult[]> {
  const gates = host.settings.gates.filter(({ name }) => names?.includes(name) ?? true);
  const quiet = { ...host, settings: { ...host.settings, gates }, record: async () => {}, onOutput: () => {} };
  const changes = await host.repository.changes(since, commit);
  return checkTree({ ...excuses, host: quiet, commit, changes, expected: {} });
}

/** The tests that pass on a commit of the default branch. */
export async function passingOn(context: JobContext, host: GateHost, commit: string): Promise<TestNames> {
  const { signed, rewrites } = context.job.run;
  const since = context.survey.base;
  if (commit === since && !rewrites) return readPassing(context, must(signed, "signed plan").baseline.tests);
  await context.repository.restore(commit);
  const results = await gateUnrecorded({ ...(await excusesFor(context, [])), host }, { commit, since });
  return Object.fromEntries(results.map(({ gate, tests }) => [gate, namesWith(tests, "passed")]));
}

interface JudgedTree {
  base: string;
  commit: string;
  issues: Pick<IssueCommit, "key">[];
  /** The tests of the integration head. */
  head: TestBlobs;
  /** The commit of the default branch that it merges in. */
  upstream?: string | null;
  /** For a tree with a rework in it, the commit of the default branch that it holds. */
  target?: string;
}

/**
 * The tests that must still pass on top of an integration head. A rework may change those that the run added. The
 * default branch may remove its own, so a merge of it answers for those that pass there, and those that the run added.
 */
async function expectedOn(
  context: JobContext,
  host: GateHost,
  { head, upstream, target }: JudgedTree,
): Promise<TestNames> {
  const passing = await readPassing(context, head);
  const { signed, integration, workToCarry } = context.job.run;
  if (!upstream) {
    if (!target) return passing;
    const theirs = await passingOn(context, host, target);
    const { alreadyRed } = must(signed, "signed plan").baseline;
    return Object.fromEntries(
      Object.entries(passing).map(([gate, names]) => {
        const added = without(names, [...(theirs[gate] ?? []), ...(alreadyRed[gate] ?? [])]);
        return [gate, without(names, added)];
      }),
    );
  }
  // Tests that an earlier merge brought in are not the run's, and their owners may take them out again.
  const onBase = await passingOn(context, host, (workToCarry ?? must(integration, "integration branch")).base);
  return Object.fromEntries(
    Object.entries(await passingOn(context, host, upstream)).map(([gate, theirs]) => {
      const added = target ? [] : without(passing[gate] ?? [], onBase[gate] ?? []);
      return [gate, [...theirs, ...without(added, theirs)]];
    }),
  );
}

/** What the signed plan, and people since, have excused in a tree that holds these issues. */
async function excusesFor(context: JobContext, issues: Pick<IssueCommit, "key">[]): Promise<Excuses> {
  const { run } = context.job;
  const merged = issuesInOrder(run).filter(hasMergedWork);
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

/** Where a check is red, people go on adding errors to the target branch and mending them. Neither is the run's doing. */
async function factsFor(context: JobContext, host: GateHost, { commit, upstream }: JudgedTree): Promise<BaseFacts> {
  const { signed, integration, rewrites = [] } = context.job.run;
  const { baseline } = must(signed, "signed plan");
  const newest = upstream ?? must(integration, "integration branch").base;
  if (!baseline.redChecks || newest === context.survey.base) return baseline;
  const tips = [newest, ...rewrites.map(({ base }) => base)];
  await context.repository.restore(...tips);
  const held = await context.repository.forkPoint(commit, tips);
  return held ? { ...baseline, redChecks: await redChecksOn(host, held, baseline.redChecks) } : baseline;
}

/** What a commit on `base`, which holds `issues`, is judged against. */
export async function treeCheckFor(context: JobContext, host: GateHost, tree: JudgedTree): Promise<TreeCheck> {
  const [changes, expected, excuses, onBase] = await Promise.all([
    context.repository.changes(tree.base, tree.commit),
    expectedOn(context, host, tree),
    excusesFor(context, tree.issues),
    factsFor(context, host, tree),
  ]);
  return { ...excuses, onBase, host, commit: tree.commit, changes, expected };
}

export function redOf(results: readonly GateResult[]): Checks["red"] {
  return results
    .filter(({ status }) => status === "failed" || status === "error")
    .map(({ gate, failure, summary, failedTests }) => ({ gate, failure: failure ?? summary, tests: failedTests }));
}
