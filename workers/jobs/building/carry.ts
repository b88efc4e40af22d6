import { event } from "@/server/core/run/events";
import { attemptBaseFor, stoppedIssues } from "@/server/core/run/issues/dependencies";
import { conflicted } from "@/server/core/run/issues/judge-issues";
import { issueAt, must } from "@/server/core/run/lookup";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { compose } from "@/workers/jobs/shipping/compose";
import type { Job } from "@/workers/runtime/leased-job";
import { commitsFor, composeAttemptBase } from "./attempt/prepare-attempt";

/** Moves a change whose red gates may be inherited onto the fixed commits, to be gated again. No model is called. */
export async function carry(job: Job<"carry">): Promise<void> {
  const { run, task, work } = job;
  const key = task.issue;
  const issue = issueAt(run, key);
  const candidate = must(issue.candidate, "candidate");
  const attemptBase = must(attemptBaseFor(run, issue, stoppedIssues(run)), "base");
  const context = await openJobContext(job, commitsFor(run, issue, attemptBase));
  const at = work.requestedAt;
  const base = await composeAttemptBase(context, issue, attemptBase, at);
  const message = `${key}, attempt ${task.attempt}, carried over (${task.revision + 1})\n`;
  const carried = base.conflict
    ? base
    : await compose(context, {
        onto: base.commit,
        at,
        changes: [{ key, base: candidate.base, commit: candidate.commit, message }],
      });
  if (carried.conflict) {
    const { key: culprit, files } = carried.conflict;
    const commit = attemptBase.builtOn.find((each) => each.key === culprit)?.commit ?? candidate.commit;
    await job.record((now) => conflicted(now, { key: culprit, commit, files }));
    return;
  }
  await context.recordWith([attemptBase.onto, base.commit, carried.commit], () => [
    event("attempt.carried", { issue: key, attemptBase, base: base.commit, commit: carried.commit }),
  ]);
}
