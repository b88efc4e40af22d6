import { createHash } from "node:crypto";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { MillwrightError } from "@/server/core/errors";
import { homeDir } from "@/server/platform/paths";
import { bundleCommit, unbundleCommit } from "./bundle-commits";
import { composeChanges } from "./compose-changes";
import { connectRemote, type OriginOptions } from "./connect-remote";
import { createBareCopy } from "./create-bare-copy";
import { fetchBranch, fetchCommit, followBranch } from "./fetch-branch";
import { findRestored } from "./find-restored";
import { forgetMerges, mergeCommits } from "./merge-commits";
import { moveBranch, withdrawBranch } from "./move-branch";
import { noteUse } from "./note-use";
import { findMilestone, packHistory, parseTags } from "./pack-history";
import { readDiff } from "./read-diff";
import { forkPoint, ownChanges } from "./read-history";
import { forgetObjects, has, isAncestor, readFiles, treeOf } from "./read-objects";
import { readablePath, readDifference, readListing } from "./read-trees";
import type { Repository } from "./repository";
import { amendCommit, writeCommit } from "./write-commits";

/** Callers who open a missing copy at the same time wait for one creation. It gives no value, so nothing stays cached. */
const creations = new LRUCache<string, never>({ max: 1_000, fetchMethod: (gitDir) => createBareCopy(gitDir) });

export function bareCopyOf(origin: string): string {
  return join(homeDir(), "repositories", `${createHash("sha256").update(origin).digest("hex").slice(0, 24)}.git`);
}

/** Whether this machine holds a branch that it fetched from the origin. */
export async function hasFetched(origin: string): Promise<boolean> {
  return (await readdir(join(bareCopyOf(origin), "refs", "heads")).catch(() => [])).length > 0;
}

/** Opens the bare copy of an origin, making it if need be. The origin itself is not contacted until `fetch`. */
export async function openRepository(options: OriginOptions): Promise<Repository> {
  const remote = connectRemote(options);
  const gitDir = bareCopyOf(remote.origin);
  if (noteUse(gitDir)) {
    forgetObjects();
    forgetMerges();
  }
  await creations.fetch(gitDir);
  noteUse(gitDir);
  const copy = { gitDir, remote };

  return {
    gitDir,
    fetch: (branch) => fetchBranch(copy, branch),
    follow: (branch, since) => followBranch(copy, branch, since),
    fetchCommit: (commit) => fetchCommit(copy, commit),
    // Loaded late, as few repositories need it and its certificate library is large.
    fetchExternalFiles: async (request) =>
      (await import("./external/fetch-external-files")).fetchExternalFiles({ ...options, ...request, gitDir }),
    listTags: async () => parseTags(await remote.listTags()),
    findMilestone: (commit) => findMilestone(gitDir, commit),
    packHistory: (part) => packHistory(copy, part),
    has: (commit) => has(gitDir, commit),
    treeOf: (commit) => treeOf(gitDir, commit),
    isAncestor: (ancestor, descendant) => isAncestor(gitDir, ancestor, descendant),
    forkPoint: (commit, others) => forkPoint(gitDir, commit, others),
    ownChanges: (branch) => ownChanges(gitDir, branch),
    findRestored: (options) => findRestored(gitDir, options),
    listFiles: async (commit) => [...(await readListing(gitDir, commit)).files.keys()].map(readablePath),
    readFiles: (commit, paths) => readFiles(gitDir, commit, paths),
    async readTexts(commit, paths) {
      const files = await readFiles(gitDir, commit, paths);
      return new Map([...files].map(([path, bytes]) => [path, new TextDecoder().decode(bytes)]));
    },
    changes: async (from, to) => (await readDifference(gitDir, from, to)).changes.map((change) => ({ ...change })),
    diff: (from, to, limits) => readDiff(gitDir, { from, to, ...limits }),
    commit: (draft) => writeCommit(gitDir, draft),
    amend: (commit, files) => amendCommit(gitDir, commit, files),
    compose: (work) => composeChanges(gitDir, work),
    merge: (sides) => mergeCommits(gitDir, sides),
    bundle: (commit, requires) => bundleCommit(gitDir, commit, requires),
    unbundle: (bundle) => unbundleCommit(gitDir, bundle),
    withdraw: ({ branch, head }) => withdrawBranch(copy, branch, head),
    advanceDefault: (target) => moveBranch(copy, { ...target, updateCheckout: true }),

    async withFiles({ commit, from, paths }) {
      const wanted = new Set(paths);
      const { edits } = await readDifference(gitDir, commit, from);
      const taken = edits.filter(({ path }) => wanted.has(readablePath(path)));
      return writeCommit(gitDir, { parents: [commit], edits: taken, message: `Take files from ${from}`, at: 0 });
    },

    async publish({ commit, branch }) {
      const result = await moveBranch(copy, { commit, branch, updateCheckout: false });
      if (result.outcome === "manual") {
        throw new MillwrightError("conflict", `${result.reason} To move the branch yourself, run: ${result.command}`);
      }
      if (result.outcome === "moved") {
        const cause = `${branch} in ${remote.origin} has commits that Millwright did not make, and it never forces a push.`;
        throw new MillwrightError("conflict", `${cause} Rename that branch to keep them, then resume the run.`);
      }
    },
  };
}
