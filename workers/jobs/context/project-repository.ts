import type pg from "pg";
import { MillwrightError } from "@/server/core/errors";
import type { Rewrite } from "@/server/core/run/shipping/state";
import { pool } from "@/server/platform/db/pool";
import { readProject } from "@/server/projects/read-project";
import { openRepository } from "@/workers/git/open-repository";
import type { Bundle, Repository } from "@/workers/git/repository";
import { gitCredentialsOf } from "@/workers/jobs/forge/project-forge";
import type { Job } from "@/workers/runtime/leased-job";

export async function restore(repository: Repository, projectId: string, commit: string): Promise<void> {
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

/** The project's repository, holding `commits`. This worker's disk is only a cache of Postgres and the origin. */
export async function projectRepository(projectId: string, commits: readonly string[] = []): Promise<Repository> {
  const project = await readProject(projectId);
  const repository = await openRepository({ origin: project.origin, credentials: await gitCredentialsOf(project) });
  for (const commit of new Set(commits)) await restore(repository, projectId, commit);
  return repository;
}

/** The run's rewrites, with the commits before and after each at hand. */
export async function rewritesOf({ repository, job }: { repository: Repository; job: Job }): Promise<Rewrite[]> {
  const { projectId, rewrites = [] } = job.run;
  for (const each of rewrites.flatMap(({ base, commit, head }) => [base, commit, head]))
    await restore(repository, projectId, each);
  return rewrites;
}

/** Bundles of the commits that are not simply what they were built on. */
export function bundlesOf(
  repository: Repository,
  steps: readonly { commit: string; on: string | null }[],
): Promise<Bundle[]> {
  return Promise.all(
    steps.filter(({ commit, on }) => commit !== on).map(({ commit, on }) => repository.bundle(commit, on ? [on] : [])),
  );
}

/** In the transaction of the event that names them. */
export async function storeBundles(
  client: pg.PoolClient,
  projectId: string,
  bundles: readonly Bundle[],
): Promise<void> {
  for (const { commit, requires, bytes } of bundles) {
    await client.query(
      `INSERT INTO "Bundle" ("projectId", commit, requires, bytes) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
      [projectId, commit, requires, bytes],
    );
  }
}
