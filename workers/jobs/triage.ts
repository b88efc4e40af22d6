import { enrichedBrief } from "@/server/core/readiness/readiness";
import { event } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import { runTriager } from "@/workers/agent/roles/triager";
import type { Job } from "./lease/job";
import { backgroundFor } from "./support/background";
import { openBench } from "./support/bench";
import { READING, runToVerdict } from "./support/run-role";

export async function triage(job: Job<"triage">): Promise<void> {
  const { answers, survey } = job.run;
  const bench = await openBench(job, []);
  const input = { brief: enrichedBrief(job.run), answers, ...(await backgroundFor(bench)) };
  const verdict = await runToVerdict(bench, { commit: must(survey, "survey").base, workspace: READING }, (session) =>
    runTriager(session, input),
  );
  if (verdict) await job.record([event("run.triaged", verdict)]);
}
