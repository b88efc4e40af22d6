import type { FileChange } from "@/server/core/changes/file-change";
import { isLockfile } from "@/server/core/ecosystems/manifests";
import { amendmentsFor } from "@/server/core/run/amendments/lookup";
import { issueAt, issuesInOrder } from "@/server/core/run/lookup";
import type { Criterion } from "@/server/core/run/reviews/state";
import type { Run } from "@/server/core/run/state";
import type { Diff, Subject } from "@/workers/agent/roles/sections";
import type { Repository } from "@/workers/git/repository";
import type { JobContext } from "@/workers/jobs/context/job-context";

const MAX_DIFF_BYTES = 200_000;
const MAX_LOCKFILE_LINES = 300;
/** More would not fit on git's command line, nor their diff in a prompt. */
const MAX_NAMED_FILES = 2_000;

function subjectOf(run: Run, key: string | null, criteria: readonly Criterion[]): Subject {
  const live = issuesInOrder(run).filter(({ status }) => status !== "dropped");
  const judged =
    key === null
      ? live
      : live.filter(({ contract }) => [key, ...criteria.map(({ issue }) => issue)].includes(contract.key));
  const said = { brief: run.brief, amendments: amendmentsFor(run, judged) };
  return key === null
    ? { ...said, contracts: live.map(({ contract }) => contract) }
    : { ...said, contract: issueAt(run, key).contract };
}

/** An upgrade's lockfile can be longer than any prompt, and would crowd out the source that comes after it. */
export async function readJudgedDiff(repository: Repository, base: string, commit: string): Promise<Diff> {
  const changes = await repository.changes(base, commit);
  const shown = changes.filter(
    ({ path, added, removed }) => !isLockfile(path) || added + removed <= MAX_LOCKFILE_LINES,
  );
  const isPartial = shown.length < changes.length && shown.length <= MAX_NAMED_FILES;
  const paths = isPartial ? shown.map(({ path }) => path) : undefined;
  const { text, cut } = await repository.diff(base, commit, { paths, maxBytes: MAX_DIFF_BYTES });
  return { text, cut: cut || isPartial };
}

/** All that a reviewer or a verifier is told of a change. Nothing that a coder or the planner said is in it. */
export async function judgeInput(
  context: JobContext,
  {
    issue,
    base,
    commit,
    criteria = [],
  }: { issue: string | null; base: string; commit: string; criteria?: Criterion[] },
): Promise<{ subject: Subject; diff: Diff }> {
  const diff = await readJudgedDiff(context.repository, base, commit);
  return { subject: subjectOf(context.job.run, issue, criteria), diff };
}

/** The files whose change a diff does not show: binary ones, long lockfiles, and those after the place where it was cut. */
export function leftOutOf({ text, cut }: Diff, changes: readonly FileChange[]): string[] {
  const isNamed = (path: string): boolean => [` a/${path} b/`, ` b/${path}\n`].some((header) => text.includes(header));
  return changes
    .filter(({ path, added, removed }) => (cut && !isNamed(path)) || (added + removed === 0 && isBinaryIn(text, path)))
    .map(({ path }) => path);
}

function isBinaryIn(diff: string, path: string): boolean {
  return diff.includes(` and b/${path} differ\n`);
}
