import { neutralise } from "@/server/core/forge/neutralise";
import type { Ingredient, Submission } from "@/server/core/run/issue-state";
import { issueAt, must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { Change } from "@/workers/git/repository";
import { regenerateLockfiles } from "@/workers/sandbox/regenerate-lockfiles";
import type { Bench } from "./bench";

export interface Composition {
  commit: string;
  relocked: boolean;
  conflict: { key: string; files: string[] } | null;
}

export function submissionOf(run: Run, { key, commit }: Ingredient): Submission {
  const attempt = issueAt(run, key).attempts.findLast(({ submission }) => submission?.commit === commit);
  return must(attempt?.submission ?? issueAt(run, key).offer, `submission of ${key}`);
}

function commitMessage(run: Run, key: string): string {
  return `${neutralise(issueAt(run, key).contract.title.replace(/\s+/g, " "))}\n\nMillwright-Run: ${run.id}\nMillwright-Issue: ${key}\n`;
}

/** An issue's own change, without the commits that it was built on. */
export function changeOf(run: Run, ingredient: Ingredient): Change {
  const { key } = ingredient;
  const { base, onto, commit } = submissionOf(run, ingredient);
  const { upstream } = issueAt(run, key);
  const message = commitMessage(run, key);
  return upstream ? { key, base: onto, commit, message, mergeParent: upstream } : { key, base, commit, message };
}

/** Lockfiles that both sides changed are made anew from the manifests, in a commit of their own. */
async function relock(
  bench: Bench,
  composed: Awaited<ReturnType<Bench["repository"]["compose"]>>,
  blame: string,
  at: number,
): Promise<Composition> {
  const { commit, conflict, staleLockfiles: lockfiles } = composed;
  if (conflict || lockfiles.length === 0) {
    return {
      commit,
      relocked: false,
      conflict: conflict && { key: conflict.key, files: [...conflict.files, ...lockfiles] },
    };
  }
  const result = await regenerateLockfiles({ ...bench.workspaceOptions(commit), lockfiles });
  if ("failure" in result) return { commit, relocked: false, conflict: { key: blame, files: lockfiles } };
  if (result.tree === composed.tree) return { commit, relocked: true, conflict: null };
  const regenerated = await bench.repository.commit({
    tree: result.tree,
    parents: [commit],
    message: "Regenerate lockfiles\n",
    at,
  });
  return { commit: regenerated, relocked: true, conflict: null };
}

export async function compose(
  bench: Bench,
  options: { onto: string; changes: Change[]; at: number },
): Promise<Composition> {
  const last = options.changes.at(-1);
  if (!last) return { commit: options.onto, relocked: false, conflict: null };
  return relock(bench, await bench.repository.compose(options), last.key, options.at);
}

export async function mergeUpstream(
  bench: Bench,
  { onto, upstream, at }: { onto: string; upstream: string; at: number },
): Promise<Composition> {
  const { branch, survey } = bench.job.run;
  const message = `Merge ${must(survey, "survey").defaultBranch} into ${branch}\n`;
  return relock(bench, await bench.repository.merge({ ours: onto, theirs: upstream, message, at }), upstream, at);
}
