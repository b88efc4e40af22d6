import { event, type RunEvent } from "@/server/core/run/events";
import { issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import { runTester } from "@/workers/agent/roles/tester";
import type { Workspace } from "@/workers/sandbox/workspace";
import type { Job } from "./lease/job";
import { backgroundFor } from "./support/background";
import { openBench } from "./support/bench";
import { runToVerdict } from "./support/run-role";
import { withoutGateOutput } from "./support/without-gate-output";

/** Held-out tests, written beside the coder on the same base. Only files that the tester added count. */
export async function writeTests(job: Job<"write-tests">): Promise<void> {
  const key = job.task.issue;
  const issue = issueAt(job.run, key);
  const { base } = must(issue.attempts.find(({ prepared }) => prepared)?.prepared, "base");
  let commit = issue.heldOutDraft ?? base;
  const bench = await openBench(job, [commit]);
  const { repository, settings } = bench;

  async function checkpoint(workspace: Workspace, results: RunEvent[]): Promise<void> {
    commit = await repository.commit({
      tree: await withoutGateOutput(bench, { tree: await workspace.snapshot(), start: base, claims: [] }),
      parents: [base],
      message: `Tests of ${key}\n`,
      at: job.work.requestedAt,
    });
    await bench.recordWith([await repository.bundle(commit, [base])], () => [
      ...results,
      event("issue.tests-drafted", { issue: key, commit }),
    ]);
  }

  const input = { contract: issue.contract, ...(await backgroundFor(bench)), settings };
  const options = { commit, workspace: { access: "write" as const }, attempt: lastAttempt(issue).number, checkpoint };
  if (!(await runToVerdict(bench, options, (session) => runTester(session, input)))) return;
  const paths = (await repository.changes(base, commit))
    .filter(({ status }) => status === "added")
    .map(({ path }) => path);
  await job.record([event("issue.tests-written", { issue: key, commit, paths })]);
}
