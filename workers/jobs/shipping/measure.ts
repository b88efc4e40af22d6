import { readAttendance } from "@/server/attended/read-attendance";
import { reviewsNotHeldOut } from "@/server/core/attended/held-out";
import { event } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import type { Job } from "@/workers/runtime/leased-job";

/** What the whole run changes, for the policy that may merge it. */
export async function measure(job: Job<"measure">): Promise<void> {
  const { commit } = job.task;
  const { base } = must(job.run.integration, "integration branch");
  const changes = await (await projectRepository(job.run.projectId, [base, commit])).changes(base, commit);
  const lines = changes.reduce((sum, { added, removed }) => sum + added + removed, 0);
  const files = changes.map(({ path }) => path);
  const selfReviewed = reviewsNotHeldOut(await readAttendance(job.run.id)).length > 0;
  await job.record([event("branch.measured", { commit, lines, files, selfReviewed })]);
}
