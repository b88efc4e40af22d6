import type { Issue, Submission } from "@/server/core/run/issues/state";
import { must } from "@/server/core/run/lookup";
import type { JobContext } from "@/workers/jobs/context/job-context";

/** The latest commit of the default branch that a submission holds. */
export async function targetOf(
  { job, repository }: JobContext,
  { upstream }: Issue,
  submission: Submission,
): Promise<string> {
  const { head, base } = must(job.run.integration, "integration branch");
  if (upstream || submission.onto === head) return upstream ?? base;
  const known = [base, ...(job.run.rewrites ?? []).map((rewrite) => rewrite.base)];
  await repository.restore(...known);
  return (await repository.forkPoint(submission.commit, known)) ?? submission.base;
}
