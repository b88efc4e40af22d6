import { defectsOf } from "@/server/core/finding";
import { planSettings } from "@/server/core/plan/plan-settings";
import { event } from "@/server/core/run/events";
import { headOf, must, planAt } from "@/server/core/run/lookup";
import { runPlanReviewer } from "@/workers/agent/roles/plan-reviewer";
import type { Job } from "./lease/job";
import { backgroundFor } from "./support/background";
import { openBench } from "./support/bench";
import { READING, runToVerdict } from "./support/run-role";

export async function planReview(job: Job<"plan-review">): Promise<void> {
  const { run, task } = job;
  const commit = headOf(run);
  const plan = planAt(run, task.version);
  const bench = await openBench(job, [commit], planSettings(run, plan));
  const input = {
    brief: run.brief,
    ...(await backgroundFor(bench)),
    settings: bench.settings,
    plan: plan.draft,
    warnings: must(plan.analysis, "analysis").warnings,
  };
  const review = await runToVerdict(bench, { commit, workspace: READING }, (session) =>
    runPlanReviewer(session, input),
  );
  if (review) await job.record([event("plan.reviewed", { version: task.version, findings: defectsOf(review, []) })]);
}
