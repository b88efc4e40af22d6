import { needsPerson } from "@/server/core/errors";
import { event } from "@/server/core/run/events";
import type { Verdict } from "@/server/core/run/findings/defect";
import { attemptOf, findingAt, must } from "@/server/core/run/lookup";
import { verifierTask } from "@/workers/agent/roles/verifier";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { runRole, runToVerdict } from "@/workers/jobs/roles/run-role";
import type { Job } from "@/workers/runtime/leased-job";
import { judgeInput } from "./judge-input";

/** A second opinion that cannot be had abstains, so that a judge in shadow mode never holds up a run. */
async function secondOpinion(
  ...args: Parameters<typeof runRole<Verdict>>
): Promise<Verdict | { abstained: string } | null> {
  try {
    const result = await runRole(...args);
    return result && ("ending" in result ? result.ending : { abstained: result.noVerdict });
  } catch (error) {
    if (needsPerson(error)) return { abstained: error.message };
    throw error;
  }
}

/** One judge, with a fresh context, tries to refute one finding. */
export async function verify(job: Job<"verify">): Promise<void> {
  const { run, task } = job;
  const finding = findingAt(run, task.finding);
  const { id, commit, raisedOn: issue } = finding;
  const attempt = issue === null ? undefined : attemptOf(run, { key: issue, commit });
  const base = attempt?.submission?.base ?? must(run.integration, "integration branch").base;
  const context = await openJobContext(job, [base, commit]);
  const input = { ...(await judgeInput(context, { issue, base, commit })), finding };
  const options = { commit, change: { base }, attempt: attempt?.number, model: { id: task.judge } };
  const answer = await (task.judge ? secondOpinion : runToVerdict<Verdict>)(context, options, verifierTask(input));
  if (!answer) return;
  const cast =
    "abstained" in answer
      ? { verdict: "abstained" as const, evidence: answer.abstained }
      : { verdict: answer.confirmed ? ("confirmed" as const) : ("refuted" as const), evidence: answer.evidence };
  await job.record([event("finding.voted", { id, judge: task.judge, ...cast })]);
}
