import { LRUCache } from "lru-cache";
import { isLockfile } from "@/server/core/manifests";
import { checkIds } from "./check-names";
import { readablePath, readDifference } from "./read-trees";
import { type Composed, EMPTY_TREE } from "./repository";
import { gitText, runGit } from "./run-git";
import { writeTip } from "./write-commits";

interface Merged {
  tree: string;
  /** Null after a clean merge. */
  conflicts: string[] | null;
}

const merges = new LRUCache<string, Merged>({ max: 2000 });

export function forgetMerges(): void {
  merges.clear();
}

/** Git's own three-way merge, with markers in the files that conflict. */
export async function mergeTrees(gitDir: string, ours: string, theirs: string): Promise<Merged> {
  checkIds(ours, theirs);
  const key = `${gitDir} ${ours} ${theirs}`;
  const known = merges.get(key);
  if (known) return known;
  const { stdout, stderr, code } = await runGit({
    gitDir,
    args: [
      "merge-tree",
      "--write-tree",
      "-z",
      "--name-only",
      "--no-messages",
      "--allow-unrelated-histories",
      ours,
      theirs,
    ],
    // A new file stays where its issue put it, and so inside its claims.
    config: { "merge.directoryRenames": "false" },
    allow: [1],
  });
  const [tree, ...files] = stdout.toString().split("\0").filter(Boolean);
  if (!tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  const merged = { tree, conflicts: code === 0 ? null : files };
  merges.set(key, merged);
  return merged;
}

export async function mergeCommits(
  gitDir: string,
  { ours, theirs, message, at }: { ours: string; theirs: string; message: string; at: number },
): Promise<Composed> {
  const { tree, conflicts } = await mergeTrees(gitDir, ours, theirs);
  const base = (await gitText({ gitDir, args: ["merge-base", ours, theirs], allow: [1] })) || EMPTY_TREE;
  const [ourSide, theirSide] = await Promise.all([
    readDifference(gitDir, base, ours),
    readDifference(gitDir, base, theirs),
  ]);
  const stale = ourSide.edits.filter(
    ({ path, after }) => isLockfile(path) && theirSide.edits.some((edit) => edit.path === path && edit.after !== after),
  );
  const staleLockfiles = stale.map(({ path }) => readablePath(path));
  const files = conflicts?.filter((path) => !staleLockfiles.includes(path)) ?? [];
  const written = await writeTip(gitDir, [{ parents: [ours, theirs], tree, edits: stale, message, at }]);
  return { ...written, conflict: files.length > 0 ? { key: theirs, files } : null, staleLockfiles };
}
