import { event, type RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import type { Survey } from "@/server/core/run/plan/state";
import { targetTips } from "@/server/core/run/shipping/upstream";
import type { Run } from "@/server/core/run/state";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { WorkOwner } from "@/server/core/work/state";
import { requireRevealed } from "@/server/platform/log/redact";
import type { Documents } from "@/workers/agent/roles/sections";
import type { AnyJob, Job } from "@/workers/runtime/leased-job";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { projectEnvironment } from "./project-environment";
import { type CommitChain, type ProjectRepository, projectRepository } from "./project-repository";
import { readGovernance } from "./read-governance";

const MAX_REFUSED_HOSTS = 50;

/** A project's repository at some base, with the settings in force. */
export interface ProjectContext {
  repository: ProjectRepository;
  settings: RepoSettings;
  /** They are read from the base, so that no attempt can rewrite the rules that it is judged by. */
  governance(): Promise<Documents>;
  workspaceOptions(commit: string): WorkspaceOptions;
}

/** What the job of a run works with. */
export interface JobContext extends ProjectContext {
  job: Job;
  survey: Survey;
  /** Stores the commits in one transaction with the events that name them. */
  recordWith(chain: CommitChain, decide: (run: Run) => RunEvent[]): Promise<void>;
}

export async function openProjectContext(
  job: AnyJob<Required<WorkOwner>>,
  place: Pick<Survey, "base" | "governance" | "settings"> & Pick<WorkspaceOptions, "onRefusedHost">,
  commits: string[] = [],
): Promise<ProjectContext> {
  const { owner, signal } = job;
  const { base, governance, settings, onRefusedHost } = place;
  await requireRevealed(owner, job.stream);
  const [repository, environment] = await Promise.all([
    projectRepository(owner.projectId, [base, ...commits]),
    projectEnvironment(owner.projectId, owner.policy),
  ]);
  return {
    repository,
    settings,
    governance: () => readGovernance(repository, { base, governance }),
    workspaceOptions: (commit) => ({
      repository,
      commit,
      sharedCommit: base,
      settings,
      access: "write",
      ...environment,
      onRefusedHost,
      signal,
    }),
  };
}

/** Once a plan is signed its settings hold, whatever the commits say. */
export async function openJobContext(job: Job, commits: string[] = [], unsigned?: RepoSettings): Promise<JobContext> {
  const { run } = job;
  const survey = must(run.survey, "survey");
  const settings = unsigned ?? run.signed?.settings ?? survey.settings;

  function onRefusedHost(host: string): void {
    const isNews = ({ refusedHosts }: Run): boolean =>
      !refusedHosts.includes(host) && refusedHosts.length < MAX_REFUSED_HOSTS;
    if (isNews(job.latest()))
      job.record((now) => (isNews(now) ? [event("host.refused", { host })] : [])).catch(() => undefined);
  }

  const context = await openProjectContext(job, { ...survey, settings, onRefusedHost }, commits);
  return {
    ...context,
    workspaceOptions: (commit) => ({ ...context.workspaceOptions(commit), targetTips: targetTips(run) }),
    job,
    survey,
    recordWith: async (chain, decide) => void (await job.record(await context.repository.storing(chain, decide))),
  };
}
