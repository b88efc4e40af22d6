import { enrichedBrief } from "@/server/core/readiness/readiness";
import { event } from "@/server/core/run/events";
import { triagerTask } from "@/workers/agent/roles/triager";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { READING } from "@/workers/jobs/roles/agent-workspace";
import { runToVerdict } from "@/workers/jobs/roles/run-role";
import type { Job } from "@/workers/runtime/leased-job";

export async function triage(job: Job<"triage">): Promise<void> {
  const context = await openJobContext(job);
  const input = { brief: enrichedBrief(job.run), amendments: job.run.amendments };
  const options = { commit: context.survey.base, workspace: READING };
  const verdict = await runToVerdict(context, options, triagerTask(input));
  if (verdict) await job.record([event("run.triaged", verdict)]);
}
