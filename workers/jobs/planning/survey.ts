import { event, type RunEvent } from "@/server/core/run/events";
import { withKeptSettings } from "@/server/core/settings/kept-settings";
import { GOVERNANCE_DOCUMENTS, type RepoSettings } from "@/server/core/settings/repo-settings";
import { readEarlierRuns } from "@/server/projects/read-earlier-runs";
import { readSettings } from "@/workers/gates/read-settings";
import type { Repository } from "@/workers/git/repository";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { emptyRoot } from "@/workers/jobs/shipping/look-upstream";
import type { Job } from "@/workers/runtime/leased-job";
import { readToolchainPins } from "@/workers/sandbox/setup/read-toolchain-pins";
import { readWorkspaceSpec } from "@/workers/sandbox/setup/workspace-spec";
import { listTree } from "@/workers/sandbox/workspace/list-tree";
import { readInFile } from "./settings-file";

/** Blocks a brief whose base pins a toolchain that the sandbox lacks. It installs nothing, so every run can afford it. */
async function blockOnMissingToolchains(base: {
  repository: Repository;
  commit: string;
  settings: RepoSettings;
}): Promise<RunEvent[]> {
  const wanted = await readToolchainPins(await listTree(base.repository, base.commit), base.settings.env);
  if (Object.keys(wanted).length === 0) return [];
  const text = (await readWorkspaceSpec({ ...base, access: "read-only" })).missingToolchains.join(" ");
  return text ? [event("readiness.checked", { verdict: "blocked", text, output: "", waitsFor: [] })] : [];
}

/** Fixes the run's base, and reads what the repository says of itself there. */
export async function survey(job: Job<"survey">): Promise<void> {
  const repository = await projectRepository(job.run.projectId);
  const { branch, commit } = await repository.fetch();
  const base = commit ?? (await emptyRoot(repository, job.run));
  const [read, files] = await Promise.all([readSettings({ repository, commit: base }), repository.listFiles(base)]);
  const [inFile, earlier] = await Promise.all([readInFile(repository, base), readEarlierRuns(job.run.projectId)]);
  const { settings, kept } = withKeptSettings({ settings: read.settings, inFile }, earlier);
  const names = new Set(GOVERNANCE_DOCUMENTS.map((name) => name.toLowerCase()));
  const governance = files.filter((file) => names.has(file.toLowerCase()));
  const blocked = await blockOnMissingToolchains({ repository, commit: base, settings });
  const surveyed = event("run.surveyed", { defaultBranch: branch, base, ...read, settings, inFile, kept, governance });
  await job.record(await repository.storing([commit, base], () => [surveyed, ...blocked]));
}
