import { z } from "zod";
import { event } from "@/server/core/run/events";
import { GOVERNANCE_DOCUMENTS } from "@/server/core/settings/repo-settings";
import { readSettings } from "@/workers/gates/read-settings";
import { bundlesOf, projectRepository, storeBundles } from "@/workers/jobs/context/project-repository";
import { emptyRoot } from "@/workers/jobs/shipping/look-upstream";
import { defineLeasedJob, type Job } from "@/workers/runtime/leased-job";
import { blockOnMissingToolchains } from "./missing-toolchains";

/** Fixes the run's base, and reads what the repository says of itself there. */
export const survey = defineLeasedJob({
  payload: z.object({}),
  async run(job: Job<"survey">): Promise<void> {
    const { projectId } = job.run;
    const repository = await projectRepository(projectId);
    const { branch, commit } = await repository.fetch();
    const base = commit ?? (await emptyRoot(repository, job.run));
    const [read, files, bundles] = await Promise.all([
      readSettings({ repository, commit: base }),
      repository.listFiles(base),
      bundlesOf(repository, [{ commit: base, on: commit }]),
    ]);
    const names = new Set(GOVERNANCE_DOCUMENTS.map((name) => name.toLowerCase()));
    const governance = files.filter((file) => names.has(file.toLowerCase()));
    const blocked = await blockOnMissingToolchains({ repository, commit: base, settings: read.settings });
    await job.record(async (_, { client }) => {
      await storeBundles(client, projectId, bundles);
      return [event("run.surveyed", { defaultBranch: branch, base, ...read, governance }), ...blocked];
    });
  },
});
