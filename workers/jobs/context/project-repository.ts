import { MillwrightError } from "@/server/core/errors";
import { pool } from "@/server/platform/db/pool";
import type { DecideOn } from "@/server/platform/log/change-owner";
import { NO_PROJECT } from "@/server/platform/projections/project-work";
import { readProject } from "@/server/projects/read-project";
import { openRepository } from "@/workers/git/open-repository";
import type { Bundle, Repository } from "@/workers/git/repository";
import { gitCredentialsOf } from "@/workers/jobs/forge/project-forge";
import { emptyWorkspaceOptions } from "./empty-workspace";

/** New commits, each built on the one before, after the stored one that they start from. That is null for a root. */
export type CommitChain = [from: string | null, ...commits: string[]];

/** This worker's disk is only a cache of Postgres and the origin. */
export interface ProjectRepository extends Repository {
  /** Brings back any of the commits that this copy lacks. */
  restore(...commits: string[]): Promise<void>;
  /** Makes `decide` also store the commits, so that they share a transaction with the events that name them. */
  storing<State, Event>(chain: CommitChain, decide: (state: State) => Event[]): Promise<DecideOn<State, Event>>;
}

async function restore(repository: Repository, projectId: string, commit: string): Promise<void> {
  if (await repository.has(commit)) return;
  const query = `SELECT commit, requires, bytes FROM "Bundle" WHERE "projectId" = $1 AND commit = $2`;
  const [bundle] = (await pool().query<Bundle>(query, [projectId, commit])).rows;
  if (bundle) {
    for (const required of bundle.requires) await restore(repository, projectId, required);
    return repository.unbundle(bundle);
  }
  await repository.fetch();
  // After a rewrite no branch need hold it, but the origin usually keeps it for a while.
  if (!(await repository.has(commit))) await repository.fetchCommit(commit).catch(() => undefined);
  if (await repository.has(commit)) return;
  throw new MillwrightError(
    "not-found",
    `The repository no longer has the commit ${commit}. Restore it, or file the brief again.`,
  );
}

async function openCopy(projectId: string): Promise<Repository> {
  if (projectId === NO_PROJECT) return (await emptyWorkspaceOptions()).repository;
  const project = await readProject(projectId);
  return openRepository({ origin: project.origin, credentials: await gitCredentialsOf(project) });
}

/** The project's repository, holding the `needed` commits. */
export async function projectRepository(projectId: string, needed: string[] = []): Promise<ProjectRepository> {
  const copy = await openCopy(projectId);
  const repository: ProjectRepository = {
    ...copy,
    async restore(...commits) {
      for (const commit of new Set(commits)) await restore(copy, projectId, commit);
    },
    async storing([from, ...commits], decide) {
      const bundles: Bundle[] = [];
      let on = from;
      for (const commit of commits) {
        if (commit !== on) bundles.push(await copy.bundle(commit, on ? [on] : []));
        on = commit;
      }
      const insert = `INSERT INTO "Bundle" ("projectId", commit, requires, bytes) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`;
      return async (state, { client }) => {
        for (const { commit, requires, bytes } of bundles)
          await client.query(insert, [projectId, commit, requires, bytes]);
        return decide(state);
      };
    },
  };
  await repository.restore(...needed);
  return repository;
}
