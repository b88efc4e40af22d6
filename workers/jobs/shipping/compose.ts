import { neutralise } from "@/server/core/forge/neutralise";
import { openRequests } from "@/server/core/run/amendments/lookup";
import { headlineOf } from "@/server/core/run/amendments/place-work";
import type { IssueCommit, Submission } from "@/server/core/run/issues/state";
import { attemptOf, hasMergedWork, issueAt, must } from "@/server/core/run/lookup";
import type { Rewrite } from "@/server/core/run/shipping/state";
import type { Run } from "@/server/core/run/state";
import { redactorOf, redactText } from "@/server/platform/log/redact";
import type { Change, Composed } from "@/workers/git/repository";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { type Composition, settleLockfiles } from "./settle-lockfiles";

export function submissionOf(run: Run, submitted: IssueCommit): Submission {
  const { key } = submitted;
  return must(attemptOf(run, submitted)?.submission ?? issueAt(run, key).candidate, `submission of ${key}`);
}

function subjectOf(title: string): string {
  return neutralise(title.replace(/\s+/g, " "));
}

/** An issue's own change, without the commits that it was built on. */
export function changeOf(run: Run, issueCommit: IssueCommit): Change {
  const { key } = issueCommit;
  const { base, onto, commit } = submissionOf(run, issueCommit);
  const issue = issueAt(run, key);
  const { upstream, contract } = issue;
  const [request] = openRequests(run, key);
  const title = request && hasMergedWork(issue) ? headlineOf(request.text) : contract.title;
  const message = `${subjectOf(title)}\n\nMillwright-Run: ${run.id}\nMillwright-Issue: ${key}\n`;
  if (!upstream) return { key, base, commit, message };
  return { key, base: onto, commit, message, mergeParent: run.workToCarry ? undefined : upstream };
}

/** The run's rewrites, with the commits before and after each at hand. */
export async function rewritesOf({ repository, job }: JobContext): Promise<Rewrite[]> {
  const { rewrites = [] } = job.run;
  await repository.restore(...rewrites.flatMap(({ base, commit, head }) => [base, commit, head]));
  return rewrites;
}

/** A change that was made before a rewrite may hold what that removed. It is taken out, and counts as a conflict. */
async function withoutRemoved(
  context: JobContext,
  composed: Composed,
  change: Change,
  onto: string,
): Promise<Composed> {
  const { repository } = context;
  const rewrites = await rewritesOf(context);
  const oldBases = rewrites.map(({ base }) => base);
  const fork = await repository.forkPoint(change.base, oldBases);
  if (!fork || (await repository.isAncestor(fork, onto))) return composed;
  const conflicts = composed.conflict?.files ?? [];
  const restored = await repository.findRestored({ rewrites, onto, commit: composed.commit, conflicts });
  if (restored.size === 0) return composed;
  const conflict = { key: change.key, files: [...new Set([...conflicts, ...restored.keys()])] };
  return { ...composed, commit: await repository.amend(composed.commit, restored), conflict };
}

/** Applies the changes to `onto`, one commit each, up to the first that conflicts. */
export async function compose(
  context: JobContext,
  { onto, changes, at }: { onto: string; changes: Change[]; at: number },
): Promise<Composition> {
  const { repository, job } = context;
  const { rewrites } = job.run;
  let result: Composition = { commit: onto, relocked: false, conflict: null };
  if (changes.length === 0) return result;
  const { secrets } = await redactorOf(job.stream);
  let left = changes.map((change) => ({ ...change, message: redactText(change.message, secrets) }));
  while (left.length > 0 && !result.conflict) {
    const on = result.commit;
    // After a rewrite each change is applied alone, to see what it would bring back.
    let composed = await repository.compose({ onto: on, changes: rewrites ? left.slice(0, 1) : left, at });
    const last = must(left[composed.laid - 1], "change");
    if (rewrites) composed = await withoutRemoved(context, composed, last, on);
    const settled = await settleLockfiles(context, composed, last.key);
    result = { ...settled, relocked: result.relocked || settled.relocked };
    left = left.slice(composed.laid);
  }
  return result;
}

/** Keeps the run's commits apart where that gives the same tree. Otherwise, as after a settled merge, they become one. */
async function carryOver(
  context: JobContext,
  { work, onto, at }: { work: { base: string; head: string }; onto: string; at: number },
): Promise<Composition> {
  const { repository, job } = context;
  await repository.restore(work.base, work.head);
  const message = `${subjectOf(job.run.title)}\n\nMillwright-Run: ${job.run.id}\n`;
  const whole = await compose(context, {
    onto,
    at,
    changes: [{ key: onto, base: work.base, commit: work.head, message }],
  });
  if (whole.conflict) return whole;
  const apart = await compose(context, { onto, at, changes: await repository.ownChanges(work) });
  const isSame = (await repository.treeOf(apart.commit)) === (await repository.treeOf(whole.commit));
  return isSame && !apart.conflict ? apart : whole;
}

/** The run's work together with the default branch: merged with it or, after a rewrite, carried over to it. */
export async function joinUpstream(
  context: JobContext,
  { onto, upstream, at }: { onto: string; upstream: string; at: number },
): Promise<Composition> {
  const { branch, workToCarry } = context.job.run;
  if (workToCarry) return carryOver(context, { work: workToCarry, onto: upstream, at });
  const message = `Merge ${context.survey.defaultBranch} into ${branch}\n`;
  const merged = await context.repository.merge({ ours: onto, theirs: upstream, message, at });
  return settleLockfiles(context, merged, upstream);
}
