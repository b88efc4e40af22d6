import { isLockfile, lockedPackages } from "@/server/core/ecosystems/manifests";
import { lostChanges } from "@/server/core/ecosystems/merge-lockfile";
import type { Defect } from "@/server/core/run/findings/defect";
import { describeConflicts } from "@/server/core/run/issues/describe-failures";
import type { Issue } from "@/server/core/run/issues/state";
import { lastAttempt, must, preparedAttempt } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { Sides } from "@/workers/git/repository";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { rewritesOf } from "@/workers/jobs/shipping/compose";
import { readLockfile, readMerge } from "@/workers/jobs/shipping/settle-lockfiles";

async function restoredContent(context: JobContext, onto: string, commit: string): Promise<Defect[]> {
  const rewrites = await rewritesOf(context);
  if (rewrites.length === 0) return [];
  return [...(await context.repository.findRestored({ rewrites, onto, commit })).keys()].map((file) => ({
    severity: "S2",
    rule: "restores-removed",
    file,
    summary: `${file} brings back content that its owners removed from the default branch's history.`,
    detail: "Make the change without that content, or call give_up and say why it is needed.",
  }));
}

/** The merge whose conflict the issue is settling: that of the default branch, or its own latest one in a lockfile. */
function conflictOf(run: Run, issue: Issue): Sides | null {
  if (issue.upstream) {
    const { base } = run.workToCarry ?? must(run.integration, "integration branch");
    return { base, standing: issue.upstream, incoming: run.workToCarry?.head ?? lastAttempt(issue).attemptBase.onto };
  }
  const unmerged = issue.attempts.slice(issue.attempts.findLastIndex(({ merged }) => merged) + 1);
  const index = unmerged.findLastIndex(({ prepared }) => prepared?.conflicts.some(isLockfile));
  const [own, prepared] = [unmerged[index - 1]?.submission, unmerged[index]?.prepared];
  return own && prepared ? { base: own.base, standing: prepared.base, incoming: own.commit } : null;
}

/**
 * Finds locked versions that were lost in settling a conflict. It leaves to the coder a package that both sides changed
 * or that one removed, and the issue's own earlier choices.
 */
async function undoneVersions({ repository, job }: JobContext, issue: Issue, commit: string): Promise<Defect[]> {
  const sides = conflictOf(job.latest(), issue);
  if (!sides) return [];
  await repository.restore(...Object.values(sides));
  const changed = await Promise.all(
    [sides.standing, sides.incoming].map((side) => repository.changes(sides.base, side)),
  );
  // What an issue is built on may have changed again since its conflict, and that is not its doing.
  const { base } = preparedAttempt(issue);
  const defects: Defect[] = [];
  for (const file of new Set(changed.flatMap((changes) => changes.map(({ path }) => path).filter(isLockfile)))) {
    const { sides: texts, merged } = await readMerge(repository, sides, { commit, path: file });
    if (texts.standing === "" || texts.incoming === "") continue;
    const onBase = lockedPackages(file, await readLockfile(repository, base, file));
    const ids = (lostChanges(texts, merged) ?? [])
      .filter(({ kind, contested }) => kind !== "removed" && !contested)
      .filter(({ id, side }) => issue.upstream || (side === "standing" && onBase?.has(id)))
      .map(({ id }) => id);
    if (ids.length === 0) continue;
    const summary = `${file} lacks versions that one side of the merge chose: ${ids.slice(0, 20).join(", ")}.`;
    defects.push({ severity: "S2", rule: "undone-lockfile", file, summary, detail: "Lock those versions again." });
  }
  return defects;
}

/** Where a submission brings back what a rewrite removed, or loses one side of a conflict. */
export async function findUndone(context: JobContext, issue: Issue, commit: string): Promise<Defect[]> {
  const { base, conflicts, mendedOn } = preparedAttempt(issue);
  // No coder has seen these conflicts, and some leave no marker to be found.
  if (mendedOn && conflicts.length > 0)
    return [{ severity: "S2", rule: "conflict-markers", summary: describeConflicts(conflicts) }];
  return [...(await restoredContent(context, base, commit)), ...(await undoneVersions(context, issue, commit))];
}
