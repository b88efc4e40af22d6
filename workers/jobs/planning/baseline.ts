import { event } from "@/server/core/run/events";
import { must, planAt } from "@/server/core/run/lookup";
import { planSettings } from "@/server/core/run/plan/plan-settings";
import { checkBase } from "@/workers/gates/check-base";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { openGateHost } from "@/workers/jobs/gating/gate-host";
import type { Job } from "@/workers/runtime/leased-job";

/** Runs the gates on the base, so that what is already red is known before a coder is paid. */
export async function baseline(job: Job<"baseline">): Promise<void> {
  const { run, task } = job;
  const { version } = task;
  const { base, settings, proposed } = must(run.survey, "survey");
  const host = openGateHost(
    await openJobContext(job, [], version === 0 ? settings : planSettings(run, planAt(run, version))),
  );
  const found = await checkBase({ host, commit: base, proposed: proposed && version === 0 });
  await job.record([event("base.checked", { version, baseline: { ...found, tests: host.tests } })]);
}
