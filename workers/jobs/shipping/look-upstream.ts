import { event, type RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import { upstreamCommits, upstreamDeleted, upstreamRewritten } from "@/server/core/run/shipping/upstream";
import type { Run } from "@/server/core/run/state";
import { EMPTY_TREE, type Repository } from "@/workers/git/repository";
import type { AnyJob } from "@/workers/runtime/job";

/** The base of a run whose repository has no commit yet. */
export function emptyRoot(repository: Repository, { filedAt }: Run): Promise<string> {
  return repository.commit({ tree: EMPTY_TREE, parents: [], message: "Start the repository\n", at: filedAt });
}

/** Whether `tip` lacks a commit that the default branch once had. The run's own empty root is no such commit. */
async function isRewritten(repository: Repository, run: Run, tip: string): Promise<boolean> {
  for (const known of upstreamCommits(run)) {
    const isKept = (await repository.has(known)) && (await repository.isAncestor(known, tip));
    if (!isKept && known !== (await emptyRoot(repository, run))) return true;
  }
  return false;
}

/**
 * Fetches the default branch. `upheaval` holds the events of a rename, a deletion or a rewrite, after which nothing may
 * be pushed or merged as it was about to be. `tip` is null while the repository has no commit.
 */
async function lookUpstream(repository: Repository, run: Run): Promise<{ tip: string | null; upheaval: RunEvent[] }> {
  const known = must(run.survey, "survey").defaultBranch;
  const { branch, commit: tip, successor } = await repository.follow(known, run.filedAt);
  if (tip) {
    const renamed = branch === known ? [] : [event("upstream.renamed", { branch })];
    const rewritten = (await isRewritten(repository, run, tip)) ? [upstreamRewritten(run, tip)] : [];
    return { tip, upheaval: [...renamed, ...rewritten] };
  }
  const isUnborn = run.integration?.base === (await emptyRoot(repository, run));
  if (isUnborn && !successor) return { tip, upheaval: [] };
  const wasOffered = run.successor === successor && !run.halt;
  if (successor && (isUnborn || wasOffered))
    return { tip, upheaval: [event("upstream.renamed", { branch: successor })] };
  return { tip, upheaval: upstreamDeleted(run, successor) };
}

/** The default branch's tip, under whatever name it has now. Null if what people did to it has ended this work. */
export async function lookBeforeActing(job: AnyJob, repository: Repository): Promise<{ tip: string | null } | null> {
  for (;;) {
    const { tip, upheaval } = await lookUpstream(repository, job.latest());
    if (upheaval.length === 0) return { tip };
    if (!(await job.record(upheaval)).work[job.key]) return null;
  }
}

/** The same look for a caller that holds no lease, so another may have seen it first. True if there was an upheaval. */
export async function noteUpheaval(
  repository: Repository,
  run: Run,
  record: (decide: (now: Run) => RunEvent[]) => Promise<unknown>,
): Promise<boolean> {
  const { upheaval } = await lookUpstream(repository, run);
  const isDeleted = upheaval.some(({ type }) => type === "upstream.deleted");
  const isNews = ({ ended, halt, branch, survey }: Run): boolean =>
    !ended && !(halt && isDeleted) && branch === run.branch && survey?.defaultBranch === run.survey?.defaultBranch;
  if (upheaval.length > 0) await record((now) => (isNews(now) ? upheaval : []));
  return upheaval.length > 0;
}
