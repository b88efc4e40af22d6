import { isCodePath, isTestPath } from "@/server/core/ecosystems/sources";
import type { Proof } from "@/server/core/gates/validation";
import type { Checks } from "@/server/core/run/issues/state";
import {
  attemptOf,
  changesBehaviour,
  hasMergedWork,
  isFinished,
  issueAt,
  issuesInOrder,
} from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { BranchFacts, Train } from "@/server/core/run/train/state";
import { allOf } from "@/workers/gates/all-of";
import type { TreeCheck } from "@/workers/gates/check-tree";
import { countTestFiles } from "@/workers/gates/count-test-files";
import { loadChange, proveChange, type StartedGate } from "@/workers/gates/prove-change";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { passingOn, redOf } from "@/workers/jobs/gating/expected-tests";
import { submissionOf } from "./compose";

interface TestedTrain {
  train: Train;
  tree: TreeCheck;
  gates: StartedGate[];
  /** The latest commit of the default branch that the train holds. */
  target: string;
}

/** A first and only change has been proved against the target branch by its own checks, if they skip no gate. */
async function isProvedAlready(
  { job: { run }, repository, settings }: JobContext,
  tested: TestedTrain,
): Promise<boolean> {
  const [member, second] = tested.train.members;
  if (!member || second || hasMergedWork(issueAt(run, member.key))) return false;
  if (submissionOf(run, member).base !== tested.target || settings.gates.some(({ paths }) => paths)) return false;
  return (await repository.treeOf(member.commit)) === (await repository.treeOf(tested.tree.commit));
}

async function ownProof({ job }: JobContext, { train, gates }: TestedTrain): Promise<Proof | null> {
  const ran = await Promise.all(gates.map(({ onCommit }) => onCommit));
  if (redOf(ran.map(({ result }) => result)).length > 0) return null;
  const checksIn = (run: Run): Checks | undefined =>
    train.members.flatMap((each) => attemptOf(run, each)?.checks ?? [])[0];
  const { proof, gaps = [] } = await job.until(checksIn);
  return { ...proof, notChecked: proof.notChecked.filter((gap) => !gaps.includes(gap)) };
}

/** What the train's commit changes in the target branch. With no issue still to come, that is proved as one change. */
export async function proveBranch(context: JobContext, tested: TestedTrain): Promise<BranchFacts> {
  const { train, tree, gates, target } = tested;
  await context.repository.restore(target);
  const files = await context.repository.changes(target, tree.commit);
  const issues = issuesInOrder(context.job.run);
  const members = train.members.map(({ key }) => issueAt(context.job.run, key));
  if (!issues.every((issue) => isFinished(issue) || members.includes(issue))) return { files, proof: null };
  const counting = allOf(gates.map(async ({ onCommit }) => (await onCommit).result)).then((results) =>
    countTestFiles(tree.host, tree.commit, results),
  );
  const [proof, testFiles] = await allOf([proveWhole(context, tested, files), counting]);
  return { files, proof, testFiles };
}

async function proveWhole(
  context: JobContext,
  tested: TestedTrain,
  files: BranchFacts["files"],
): Promise<Proof | null> {
  if (await isProvedAlready(context, tested)) return ownProof(context, tested);
  const { train, tree, gates, target } = tested;
  const issues = issuesInOrder(context.job.run);
  const members = train.members.map(({ key }) => issueAt(context.job.run, key));
  // A request has no kind, and may add behaviour to any issue.
  const isRequested = context.job.run.amendments.some(({ kind, dropped }) => kind === "request" && !dropped);
  const needsRedTest =
    [...issues.filter(hasMergedWork), ...members].some(({ contract }) => changesBehaviour(contract)) ||
    (isRequested && files.some(({ path }) => isCodePath(path) && !isTestPath(path)));
  const expected = needsRedTest ? await passingOn(context, tree.host, target) : {};
  const change = await loadChange({ ...tree, base: target, changes: files, expected });
  return proveChange(change, gates, needsRedTest);
}
