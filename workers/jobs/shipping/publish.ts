import { event } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import type { Repository } from "@/workers/git/repository";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { mergeOnForge } from "@/workers/jobs/forge/merge-on-forge";
import type { Job } from "@/workers/runtime/leased-job";
import { lookBeforeActing } from "./look-upstream";

/** Whether the default branch and `commit` each have commits that the other lacks. */
async function haveDiverged(repository: Repository, tip: string, commit: string): Promise<boolean> {
  return !(await repository.isAncestor(tip, commit)) && !(await repository.isAncestor(commit, tip));
}

/** Looks at the default branch, and only then pushes the integration branch, which holds only gated and reviewed trees. */
export async function publish(job: Job<"publish">): Promise<void> {
  const { commit } = job.task;
  const repository = await projectRepository(job.run.projectId, [commit]);
  const seen = await lookBeforeActing(job, repository);
  if (!seen) return;
  const { tip } = seen;
  const { branch, survey, integration, policy, rewrites = [] } = job.latest();
  const { base, published } = must(integration, "integration branch");
  // A pull request needs a base, so an empty repository on a forge first gets the run's empty root commit.
  if (policy.forge && !tip)
    await repository.advanceDefault({ commit: base, branch: must(survey, "survey").defaultBranch });
  await repository.publish({ commit, branch });
  // The run's earlier branches keep the removed history within reach, and their work is safe on the new one now.
  for (const earlier of published ? [] : rewrites) {
    await repository.restore(earlier.head);
    await repository.withdraw(earlier);
  }
  const hasMoved = tip && tip !== base && (await haveDiverged(repository, tip, commit));
  await job.record([
    event("branch.published", { commit }),
    ...(hasMoved ? [event("upstream.moved", { commit: tip })] : []),
  ]);
}

/** Fast-forwards the default branch to the approved commit. If it has moved, it is merged in and tested first. */
export async function merge(job: Job<"merge">): Promise<void> {
  if (job.run.policy.forge) return mergeOnForge(job);
  const { commit } = job.task;
  const repository = await projectRepository(job.run.projectId, [commit]);
  for (let seen = await lookBeforeActing(job, repository); seen; seen = await lookBeforeActing(job, repository)) {
    const { tip } = seen;
    if (tip && (await haveDiverged(repository, tip, commit)))
      return void (await job.record([event("upstream.moved", { commit: tip })]));
    const branch = must(job.latest().survey, "survey").defaultBranch;
    const result = await repository.advanceDefault({ commit, branch, base: tip ?? undefined });
    if (result.outcome === "merged") return void (await job.record([event("run.merged", { commit })]));
    if (result.outcome === "manual")
      return void (await job.record([event("run.merge-left", { reason: result.reason, command: result.command })]));
  }
}
