import { runBudgetUsd } from "@/server/core/run/budgets";
import { event } from "@/server/core/run/events";
import { headOf, planAt } from "@/server/core/run/lookup";
import { planWarnings } from "@/server/core/run/plan/plan-warnings";
import { schedulePlan } from "@/server/core/run/plan/schedule-plan";
import { claimsOfOtherRuns } from "@/server/runs/claims-of-other-runs";
import { readExpectedCost } from "@/server/runs/read-expected-cost";
import { readImportGraph } from "@/workers/imports/read-import-graph";
import { openJobContext } from "@/workers/jobs/context/job-context";
import type { Job } from "@/workers/runtime/leased-job";
import { listWorkspaceTrees } from "@/workers/sandbox/workspace/external-files";
import { checkClaimedPaths } from "./check-claimed-paths";

/** Orders a plan's issues by their dependencies and by what their claims cover in the repository, and prices it. */
export async function analyse(job: Job<"analyse">): Promise<void> {
  const { run, task } = job;
  const commit = headOf(run);
  const { repository, settings, workspaceOptions } = await openJobContext(job, [commit]);
  const { draft, author } = planAt(run, task.version);
  const { issues } = draft;
  const [files, imports, otherRuns, uncommittable, cost, { listing }] = await Promise.all([
    repository.listFiles(commit),
    issues.length > 1 ? readImportGraph({ repository, commit }) : {},
    claimsOfOtherRuns(run),
    // A planner's draft with such claims was refused already. A person's edit only gets a warning.
    author ? checkClaimedPaths(repository, commit, issues) : [],
    readExpectedCost(run, draft),
    listWorkspaceTrees(workspaceOptions(commit)),
  ]);
  const schedule = schedulePlan({ issues, files });
  const warnings = planWarnings({ issues, schedule, files, imports, otherRuns, protectedPaths: settings.protected });
  warnings.push(...(listing.external?.warnings ?? []));
  const expected = cost ? { cost, budgetUsd: runBudgetUsd(run) } : undefined;
  await job.record([
    event("plan.analysed", { version: task.version, schedule, warnings: [...uncommittable, ...warnings], expected }),
  ]);
}
