import { amendmentsFor, countForTester } from "@/server/core/run/amendments/lookup";
import { event, type RunEvent } from "@/server/core/run/events";
import { issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import { testerTask } from "@/workers/agent/roles/tester";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { runToVerdict } from "@/workers/jobs/roles/run-role";
import type { Job } from "@/workers/runtime/leased-job";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { withoutGateOutput } from "./attempt/without-gate-output";

/** Held-out tests, written beside the coder on the same base. Only files that the tester added count. */
export async function writeTests(job: Job<"write-tests">): Promise<void> {
  const key = job.task.issue;
  const issue = issueAt(job.run, key);
  const { base } = must(issue.attempts.find(({ prepared }) => prepared)?.prepared, "base");
  let commit = issue.heldOutDraft ?? base;
  const context = await openJobContext(job, [commit]);
  const { repository } = context;

  async function checkpoint(workspace: Workspace, results: RunEvent[]): Promise<void> {
    commit = await repository.commit({
      tree: await withoutGateOutput(context, {
        tree: await workspace.snapshot({ isUnfinished: true }),
        start: base,
        claims: [],
      }),
      parents: [base],
      message: `Tests of ${key}\n`,
      at: job.work.requestedAt,
    });
    await context.recordWith([base, commit], () => [...results, event("issue.tests-drafted", { issue: key, commit })]);
  }

  const options = { commit, change: { base, isUncommitted: true }, attempt: lastAttempt(issue).number, checkpoint };
  const amendments = amendmentsFor(job.run, [issue]);
  const task = testerTask({ brief: job.run.brief, amendments, contract: issue.contract });
  if (!(await runToVerdict(context, options, task))) return;
  const paths = (await repository.changes(base, commit))
    .filter(({ status }) => status === "added")
    .map(({ path }) => path);
  await job.record([event("issue.tests-written", { issue: key, commit, paths, heard: countForTester(job.run, key) })]);
}
