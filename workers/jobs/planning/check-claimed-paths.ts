import { namedClaims, uncommittableClaims } from "@/server/core/claims/uncommittable";
import { claimProblem } from "@/server/core/run/plan/check-plan";
import { readAttributes } from "@/workers/git/read-attributes";
import { readListing, storedPath } from "@/workers/git/read-trees";
import type { Repository } from "@/workers/git/repository";
import { modesOf } from "@/workers/sandbox/workspace/list-tree";

/** What the repository at `commit` has against a plan's claims, a sentence each. */
export async function checkClaimedPaths(
  { gitDir }: Repository,
  commit: string,
  issues: Parameters<typeof uncommittableClaims>[0],
): Promise<string[]> {
  const { files, folders } = await readListing(gitDir, commit);
  const paths = issues
    .flatMap(({ claims }) => namedClaims(claims))
    .filter((claim) => !claimProblem(claim) && !folders.has(storedPath(claim)));
  const attributes = await readAttributes(gitDir, commit, paths);
  return uncommittableClaims(issues, { modeAt: modesOf(files), filterAt: (path) => attributes.get(path)?.filter });
}
