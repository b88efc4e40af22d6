import { MillwrightError } from "@/server/core/errors";
import { evidenceMarkdown } from "@/server/core/evidence/evidence-markdown";
import { event } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import { whyNotMerge } from "@/server/core/run/shipping/may-merge";
import { evidenceStamp } from "@/server/core/run/shipping/pull-request";
import { instanceUrl } from "@/server/platform/auth/instance-url";
import { hide } from "@/server/platform/log/redact";
import { evidenceOf } from "@/server/views/read-evidence";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { lookBeforeActing } from "@/workers/jobs/shipping/look-upstream";
import type { Job } from "@/workers/runtime/leased-job";
import { endingOf } from "./hear-news";
import { runUrl, withForge } from "./project-forge";

const MAX_EARLY_FAULTS = 3;

/** A forge's API can lag behind a push, so at first a missing branch is only a reason to try again. */
function retryIfEarly({ work }: Job<"propose">, error: MillwrightError): never {
  const isEarly = error.code === "not-found" && (work.delay?.faults ?? 0) < MAX_EARLY_FAULTS;
  throw isEarly ? new MillwrightError("unavailable", error.message) : error;
}

/** Opens the run's one pull request, or brings its evidence and its commit status up to date. */
export async function propose(job: Job<"propose">): Promise<void> {
  if (!(await lookBeforeActing(job, await projectRepository(job.run.projectId)))) return;
  const run = job.latest();
  const { head } = must(run.integration, "integration branch");
  const obstacle = await hide(whyNotMerge(run), job.stream);
  return withForge(job, async (forge) => {
    const pull = await forge.pulls
      .ensure({
        branch: run.branch,
        base: must(run.survey, "survey").defaultBranch,
        title: await hide(run.title, job.stream),
        body: evidenceMarkdown((await evidenceOf(run)).evidence, instanceUrl("")),
        closes: run.forge.source?.number,
      })
      .catch((error) => retryIfEarly(job, error));
    if (pull.state === "open") {
      await forge.pulls.setStatus({
        commit: head,
        state: obstacle ? "pending" : "success",
        description: obstacle ?? "Every gate passed on this commit, and no finding stands in the way.",
        url: runUrl(run.id),
      });
    }
    const { number, url } = pull;
    await job.record([event("forge.proposed", { number, url, head, stamp: evidenceStamp(run) }), ...endingOf(pull)]);
  });
}
