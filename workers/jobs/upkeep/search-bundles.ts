import { z } from "zod";
import type { BundleSearch } from "@/server/core/storage/describe-purge";
import { pool } from "@/server/platform/db/pool";
import { safeMessageOf } from "@/server/platform/secrets/known-secrets";
import { getSecrets } from "@/server/platform/secrets/store";
import { commitHolds } from "@/workers/git/commit-holds";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { defineJob } from "@/workers/runtime/define-job";

interface Stored {
  projectId: string;
  project: string;
  bundles: { commit: string; requires: string[] }[];
}

async function runsOf(projectId: string, commits: string[]): Promise<Map<string, string[]>> {
  const { rows } = await pool().query<{ commit: string; ids: string[] }>(
    `SELECT e.data->>'commit' AS commit, array_agg(DISTINCT r.id) AS ids
     FROM "Run" r JOIN "Event" e ON e.stream = 'run:' || r.id AND e.thread IS NULL
     WHERE r."projectId" = $1 AND e.data->>'commit' = ANY($2) GROUP BY 1`,
    [projectId, commits],
  );
  return new Map(rows.map(({ commit, ids }) => [commit, ids]));
}

/** Finds the stored commits that hold one of the secrets with these names. Bundles are compressed, so git must look. */
export const searchBundles = defineJob({
  payload: z.object({ secrets: z.array(z.string()) }),
  async run({ secrets }): Promise<BundleSearch> {
    const texts = [...(await getSecrets(secrets)).values()];
    const { rows } = await pool().query<Stored>(
      `SELECT b."projectId", coalesce(p.name, 'the builder''s conversations') AS project,
       json_agg(json_build_object('commit', commit, 'requires', requires) ORDER BY commit) AS bundles
     FROM "Bundle" b LEFT JOIN "Project" p ON p.id = b."projectId" GROUP BY 1, 2 ORDER BY 2`,
    );
    const search: BundleSearch = { holding: [], problems: [] };
    for (const { projectId, project, bundles } of rows) {
      const commits: string[] = [];
      const failures: string[] = [];
      for (const bundle of bundles) {
        try {
          const { gitDir } = await projectRepository(projectId, [bundle.commit]);
          if (await commitHolds(gitDir, { ...bundle, texts })) commits.push(bundle.commit);
        } catch (error) {
          failures.push(await safeMessageOf(error));
        }
      }
      const runs = commits.length > 0 ? await runsOf(projectId, commits) : undefined;
      search.holding.push(...commits.map((commit) => ({ project, commit, runIds: runs?.get(commit) ?? [] })));
      if (failures.length > 0)
        search.problems.push(
          `${failures.length} of the stored commits of ${project} were not searched. ${failures[0]}`,
        );
    }
    return search;
  },
});
