import { event, type RunEvent } from "@/server/core/run/events";
import { GOVERNANCE_DOCUMENTS, type RepoSettings } from "@/server/core/settings/repo-settings";
import type { Repository } from "@/workers/git/repository";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { emptyRoot } from "@/workers/jobs/shipping/look-upstream";
import type { Job } from "@/workers/runtime/leased-job";
import { canInstall } from "@/workers/sandbox/setup/conda-layer";
import { withoutMicromamba } from "@/workers/sandbox/setup/install-toolchains";
import { readToolchainNeeds } from "@/workers/sandbox/setup/read-toolchain-needs";
import { readWorkspaceSpec } from "@/workers/sandbox/setup/workspace-spec";
import { listTree } from "@/workers/sandbox/workspace/list-tree";
import { readProjectSettings } from "./project-settings";

/** Blocks a brief whose base needs what the sandbox lacks and cannot get. It installs nothing, so every run can afford it. */
async function blockOnMissingToolchains(base: {
  repository: Repository;
  commit: string;
  settings: RepoSettings;
}): Promise<RunEvent[]> {
  const { wanted } = await readToolchainNeeds(await listTree(base.repository, base.commit), base.settings);
  if (!base.settings.packages?.length && !Object.values(wanted).some((each) => each?.isRequired)) return [];
  const { installs, startup } = await readWorkspaceSpec({ ...base, access: "read-only" });
  const missing = canInstall(startup.driver) ? [] : installs.filter(({ isRequired }) => isRequired);
  const text = missing.map((install) => withoutMicromamba(install, startup.driver)).join(" ");
  return text ? [event("readiness.checked", { verdict: "blocked", text, output: "", waitsFor: [] })] : [];
}

/** Fixes the run's base, and reads what the repository says of itself there. */
export async function survey(job: Job<"survey">): Promise<void> {
  const repository = await projectRepository(job.run.projectId);
  const { branch, commit } = await repository.fetch();
  const base = commit ?? (await emptyRoot(repository, job.run));
  const [read, files] = await Promise.all([
    readProjectSettings({ projectId: job.run.projectId, repository, commit: base }),
    repository.listFiles(base),
  ]);
  const { settings } = read;
  const names = new Set(GOVERNANCE_DOCUMENTS.map((name) => name.toLowerCase()));
  const governance = files.filter((file) => names.has(file.toLowerCase()));
  const blocked = await blockOnMissingToolchains({ repository, commit: base, settings });
  const surveyed = event("run.surveyed", { defaultBranch: branch, base, ...read, governance });
  await job.record(await repository.storing([commit, base], () => [surveyed, ...blocked]));
}
