import { clip } from "@/server/core/gates/judging/judge-run";
import { event } from "@/server/core/run/events";
import { must, planAt } from "@/server/core/run/lookup";
import { judgeKeptGates } from "@/server/core/run/plan/judge-kept-gates";
import { ownGates, ownSettings, planSettings } from "@/server/core/run/plan/plan-settings";
import { changeBetween } from "@/server/core/settings/settings-change";
import { type JobContext, openJobContext } from "@/workers/jobs/context/job-context";
import type { Job } from "@/workers/runtime/leased-job";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import { trySettings, withAdviceFor } from "./try-settings";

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
  // A gate that the planner or a person adds must pass.
  const mayBeRed = [...survey.settings.gates, ...ownGates(run)].map(({ name }) => name);
  const { baseline: checked } = await trySettings(context, { proposed: survey.proposed && isOwn, mayBeRed });
  const previewFailure = isOwn ? undefined : await tryPreview(context);
  const found = withAdviceFor("the plan", isOwn ? judgeKeptGates(checked, survey) : checked);
  await job.record(({ validationCount: lastValidation }) => [
    event("base.checked", {
      version,
      baseline: { ...found, lastValidation, ...(previewFailure && { previewFailure }) },
    }),
  ]);
}
