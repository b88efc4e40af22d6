import { event } from "@/server/core/run/events";
import { defectsOf } from "@/server/core/run/findings/defect";
import { headOf, must, planAt } from "@/server/core/run/lookup";
import { planSettings } from "@/server/core/run/plan/plan-settings";
import { planReviewerTask } from "@/workers/agent/roles/plan-reviewer";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { runToVerdict } from "@/workers/jobs/roles/run-role";
import type { Job } from "@/workers/runtime/leased-job";
import { withBaseResults } from "./base-results-tool";

export async function planReview(job: Job<"plan-review">): Promise<void> {
  const { run, task } = job;
  const commit = headOf(run);
  const plan = planAt(run, task.version);
  const context = await openJobContext(job, [commit], planSettings(run, plan));
  const input = {
    brief: run.brief,
    amendments: run.amendments,
    plan: plan.draft,
    warnings: must(plan.analysis, "analysis").warnings,
  };
  const review = await runToVerdict(
    context,
    { commit, readsAhead: true },
    withBaseResults(context, planReviewerTask(input)),
  );
  if (review) await job.record([event("plan.reviewed", { version: task.version, findings: defectsOf(review, []) })]);
}
