import { clip } from "@/server/core/gates/judging/judge-run";
import { event } from "@/server/core/run/events";
import { must, planAt } from "@/server/core/run/lookup";
import { judgeKeptGates } from "@/server/core/run/plan/judge-kept-gates";
import { ownSettings, planSettings } from "@/server/core/run/plan/plan-settings";
import { changeBetween } from "@/server/core/settings/settings-change";
import { checkBase } from "@/workers/gates/check-base";
import { type JobContext, openJobContext } from "@/workers/jobs/context/job-context";
import { openGateHost } from "@/workers/jobs/gating/gate-host";
import type { Job } from "@/workers/runtime/leased-job";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";

/** Starts the plan's own preview as the merge page would, and says why it does not listen. */
async function tryPreview({ job, settings, survey, workspaceOptions }: JobContext): Promise<string | undefined> {
  const { preview } = changeBetween(ownSettings(job.run), settings);
  if (!preview) return undefined;
  const app = { name: "preview", ...preview, env: { PREVIEW_URL: `http://localhost:${preview.port}` } };
  const { setupFailure, close } = await openWorkspace({
    ...workspaceOptions(survey.base),
    settings: { ...settings, services: [...settings.services, app] },
  });
  await close();
  return setupFailure ? clip(setupFailure.output.trim(), 2_000, "end") : undefined;
}

/** Runs the gates on the base, so that what is already red is known before a coder is paid. */
export async function baseline(job: Job<"baseline">): Promise<void> {
  const { run, task } = job;
  const { version } = task;
  const survey = must(run.survey, "survey");
  const isOwn = version === 0;
  const context = await openJobContext(job, [], isOwn ? survey.settings : planSettings(run, planAt(run, version)));
  const host = openGateHost(context);
  const checked = await checkBase({ host, commit: survey.base, proposed: survey.proposed && isOwn });
  const previewFailure = isOwn ? undefined : await tryPreview(context);
  const found = isOwn ? judgeKeptGates(checked, survey) : checked;
  // This run has read the file already, so only its plan can still change a command.
  const problems = found.problems.map((each) => ({
    ...each,
    message: each.message.replace(/(the gate|`setup`) in millwright\.yml/, "$1 in the plan"),
  }));
  await job.record(({ validationCount: lastValidation }) => [
    event("base.checked", {
      version,
      baseline: { ...found, problems, tests: host.tests, lastValidation, ...(previewFailure && { previewFailure }) },
    }),
  ]);
}
