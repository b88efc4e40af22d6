import { planWarnings } from "@/server/core/plan/plan-warnings";
import { schedulePlan } from "@/server/core/plan/schedule-plan";
import { event } from "@/server/core/run/events";
import { headOf, planAt } from "@/server/core/run/lookup";
import { claimsOfOtherRuns } from "@/server/runs/claims-of-other-runs";
import { readImportGraph } from "@/workers/imports/read-import-graph";
import type { Job } from "./lease/job";
import { openBench } from "./support/bench";
import { checkClaimedPaths } from "./support/check-claimed-paths";

/** Orders a plan's issues by their dependencies and by what their claims cover in the repository. */
export async function analyse(job: Job<"analyse">): Promise<void> {
  const { run, task } = job;
  const commit = headOf(run);
  const { repository, settings } = await openBench(job, [commit]);
  const { draft, author } = planAt(run, task.version);
  const { issues } = draft;
  const [files, imports, otherRuns, uncommittable] = await Promise.all([
    repository.listFiles(commit),
    issues.length > 1 ? readImportGraph({ repository, commit }) : {},
    claimsOfOtherRuns(run),
    // The planner's own plans were refused for this. A person is warned.
    author ? checkClaimedPaths(repository, commit, issues) : [],
  ]);
  const schedule = schedulePlan({ issues, files });
  const warnings = planWarnings({ issues, schedule, files, imports, otherRuns, protectedPaths: settings.protected });
  await job.record([
    event("plan.analysed", { version: task.version, schedule, warnings: [...uncommittable, ...warnings] }),
  ]);
}
