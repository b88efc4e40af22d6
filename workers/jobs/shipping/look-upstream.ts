import type { RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import {
  upstreamCommits,
  upstreamDeleted,
  upstreamRenamed,
  upstreamRewritten,
} from "@/server/core/run/shipping/upstream";
import type { Run } from "@/server/core/run/state";
import { EMPTY_TREE, type Repository } from "@/workers/git/repository";
import type { Job } from "@/workers/runtime/leased-job";

type DecideOnRun = (now: Run) => RunEvent[];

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
 * Fetches the default branch, whose `tip` is null while it has no commit. If it was renamed, deleted or rewritten,
 * `decide` gives the events that say so, and nothing may be pushed or merged before they are recorded.
 */
async function lookUpstream(repository: Repository, run: Run): Promise<{ tip: string | null; decide?: DecideOnRun }> {
  const known = must(run.survey, "survey").defaultBranch;
  const { branch, commit: tip, successor } = await repository.follow(known, run.filedAt);
  if (tip) {
    const rewritten = await isRewritten(repository, run, tip);
    const decide: DecideOnRun = (now) => [
      ...(branch === known ? [] : [upstreamRenamed(now, branch)]),
      ...(rewritten ? [upstreamRewritten(now, tip)] : []),
    ];
    return branch !== known || rewritten ? { tip, decide } : { tip };
  }
  const isUnborn = run.integration?.base === (await emptyRoot(repository, run));
  if (isUnborn && !successor) return { tip };
  const wasOffered = run.successor === successor && !run.halt;
  if (successor && (isUnborn || wasOffered)) return { tip, decide: (now) => [upstreamRenamed(now, successor)] };
  return { tip, decide: () => upstreamDeleted(run, successor) };
}

/** The default branch's tip, under whatever name it has now. Null if what people did to it has ended this work. */
export async function lookBeforeActing(job: Job, repository: Repository): Promise<{ tip: string | null } | null> {
  for (;;) {
    const { tip, decide } = await lookUpstream(repository, job.latest());
    if (!decide) return { tip };
    if (!(await job.record(decide)).work[job.key]) return null;
  }
}

/**
 * Whether the default branch was renamed, deleted or rewritten. The caller holds no lease, so this is recorded only if
 * nobody else has done so first.
 */
export async function noteUpstreamChange(
  repository: Repository,
  run: Run,
  record: (decide: DecideOnRun) => Promise<unknown>,
): Promise<boolean> {
  const { decide } = await lookUpstream(repository, run);
  if (!decide) return false;
  await record((now) => {
    if (now.ended || now.branch !== run.branch || now.survey?.defaultBranch !== run.survey?.defaultBranch) return [];
    const events = decide(now);
    return now.halt && events.some(({ type }) => type === "upstream.deleted") ? [] : events;
  });
  return true;
}
