import { event, type RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import type { Repository } from "@/workers/git/repository";
import { mergeOnForge } from "./forge/merge-on-forge";
import type { AnyJob, Job } from "./lease/job";
import { projectRepository } from "./support/project-repository";

/** Where the default branch stands against `commit`. */
async function lookUpstream(
  job: AnyJob,
  repository: Repository,
  commit: string,
): Promise<"behind" | "contains" | RunEvent> {
  const { integration, survey } = job.run;
  const upstream = (await repository.fetch(must(survey, "survey").defaultBranch)).commit;
  if (upstream === null || upstream === integration?.base) return "behind";
  if (await repository.isAncestor(commit, upstream)) return "contains";
  return (await repository.isAncestor(upstream, commit)) ? "behind" : event("upstream.moved", { commit: upstream });
}

/** Pushes the integration branch, which holds only gated and reviewed trees, and sees whether the default branch has moved. */
export async function publish(job: Job<"publish">): Promise<void> {
  const { commit } = job.task;
  const repository = await projectRepository(job.run.projectId, [commit]);
  const { defaultBranch: branch, base } = must(job.run.survey, "survey");
  // A pull request needs a base, so an empty repository on a forge first gets the run's empty root commit.
  if (job.run.policy.forge && !job.run.integration?.published && !(await repository.fetch(branch)).commit)
    await repository.advanceDefault({ commit: base, branch });
  const [upstream] = await Promise.all([
    lookUpstream(job, repository, commit),
    repository.publish({ commit, branch: job.run.branch }),
  ]);
  await job.record([event("branch.published", { commit }), ...(typeof upstream === "string" ? [] : [upstream])]);
}

/** Fast-forwards the default branch to the approved commit. If it has moved, it is merged in and tested first. */
export async function merge(job: Job<"merge">): Promise<void> {
  if (job.run.policy.forge) return mergeOnForge(job);
  const { commit } = job.task;
  const repository = await projectRepository(job.run.projectId, [commit]);
  const upstream = await lookUpstream(job, repository, commit);
  if (typeof upstream !== "string") return void (await job.record([upstream]));
  const branch = must(job.run.survey, "survey").defaultBranch;
  const result =
    upstream === "contains" ? ({ outcome: "merged" } as const) : await repository.advanceDefault({ commit, branch });
  if (result.outcome === "merged") await job.record([event("run.merged", { commit })]);
  else if (result.outcome === "moved") await job.record([event("upstream.moved", { commit: result.commit })]);
  else await job.record([event("run.merge-left", { reason: result.reason, command: result.command })]);
}
