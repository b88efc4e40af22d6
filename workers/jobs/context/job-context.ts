import { event, type RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { GOVERNANCE_DOCUMENTS, type RepoSettings } from "@/server/core/settings/repo-settings";
import { showDocument } from "@/server/core/text/show-bytes";
import { requireRevealed } from "@/server/platform/log/redact";
import type { Documents } from "@/workers/agent/session";
import type { Bundle, Repository } from "@/workers/git/repository";
import type { AnyJob } from "@/workers/runtime/job";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { projectEnvironment } from "./project-environment";
import { projectRepository, storeBundles } from "./project-repository";

const MAX_REFUSED_HOSTS = 50;

/** What a job works with: the repository, and the settings in force. */
export interface JobContext {
  job: AnyJob;
  repository: Repository;
  settings: RepoSettings;
  /** From the run's base, so that no attempt can rewrite the rules that it is judged by. */
  governance(): Promise<Documents>;
  workspaceOptions(commit: string): WorkspaceOptions;
  /** Stores the bundles in one transaction with the events that name their commits. */
  recordWith(bundles: readonly Bundle[], decide: (run: Run) => RunEvent[]): Promise<Run>;
}

/** Once a plan is signed its settings hold, whatever the commits say. */
export async function openJobContext(
  job: AnyJob,
  commits: readonly string[],
  unsigned?: RepoSettings,
): Promise<JobContext> {
  const { run, signal } = job;
  await requireRevealed(run, job.stream);
  const survey = must(run.survey, "survey");
  const [repository, environment] = await Promise.all([
    projectRepository(run.projectId, [survey.base, ...commits]),
    projectEnvironment(run.projectId, run.policy),
  ]);
  const settings = unsigned ?? run.signed?.settings ?? survey.settings;

  function onRefusedHost(host: string): void {
    const isNews = ({ refusedHosts }: Run): boolean =>
      !refusedHosts.includes(host) && refusedHosts.length < MAX_REFUSED_HOSTS;
    if (isNews(job.latest()))
      job.record((now) => (isNews(now) ? [event("host.refused", { host })] : [])).catch(() => undefined);
  }

  return {
    job,
    repository,
    settings,
    async governance() {
      if (survey.governance.length === 0) return [];
      const files = await repository.readFiles(survey.base, survey.governance);
      return GOVERNANCE_DOCUMENTS.flatMap((name) => {
        const path = survey.governance.find((each) => each.toLowerCase() === name.toLowerCase());
        return path ? [{ name, text: showDocument(files.get(path)) }] : [];
      });
    },
    workspaceOptions: (commit) => ({
      repository,
      commit,
      sharedCommit: survey.base,
      settings,
      access: "write",
      ...environment,
      onRefusedHost,
      signal,
    }),
    recordWith: (bundles, decide) =>
      job.record(async (now, { client }) => {
        await storeBundles(client, run.projectId, bundles);
        return decide(now);
      }),
  };
}
