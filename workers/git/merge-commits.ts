import { LRUCache } from "lru-cache";
import { isLockfile, manifestFormat } from "@/server/core/ecosystems/manifests";
import { checkIds } from "./check-names";
import { mergeManifests } from "./merge-manifests";
import { forkPoint } from "./read-history";
import { type PathEdit, type PathWrite, readablePath, readDifference } from "./read-trees";
import { type Composed, EMPTY_TREE, type Sides } from "./repository";
import { runGit } from "./run-git";
import { writeCommits } from "./write-commits";

interface Merged {
  tree: string;
  /** Null after a clean merge. Otherwise each conflicting path's entries, by stage: 1 is the base, 2 and 3 the sides. */
  stages: Map<string, Record<string, string>> | null;
}

const merges = new LRUCache<string, Merged>({ max: 2000 });

export function forgetMerges(): void {
  merges.clear();
}

/** Git's own three-way merge, with markers in the files that conflict. */
async function mergeTrees(gitDir: string, ours: string, theirs: string): Promise<Merged> {
  checkIds(ours, theirs);
  const key = `${gitDir} ${ours} ${theirs}`;
  const known = merges.get(key);
  if (known) return known;
  const { stdout, stderr, code } = await runGit({
    gitDir,
    args: ["merge-tree", "--write-tree", "-z", "--no-messages", "--allow-unrelated-histories", ours, theirs],
    // A new file stays where its issue put it, and so inside its claims.
    config: { "merge.directoryRenames": "false" },
    allow: [1],
  });
  const [tree, ...lines] = stdout.toString("latin1").split("\0").filter(Boolean);
  if (!tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  const stages = new Map<string, Record<string, string>>();
  for (const line of lines) {
    const [, entry = "", stage = "", path = ""] = /^(\d+ \w+) (\d)\t(.*)$/s.exec(line) ?? [];
    stages.set(path, { ...stages.get(path), [stage]: entry });
  }
  const merged = { tree, stages: code === 0 ? null : stages };
  merges.set(key, merged);
  return merged;
}

/** The files that both sides changed, each in its own way, and that git's merge of lines does not serve. */
export interface Clashes {
  lockfiles: string[];
  manifests: string[];
}

/** `standingEntry` gives a path's entry on the other side. */
export function clashesOf(edits: PathEdit[], standingEntry: (path: string) => string | null): Clashes {
  const clashing = edits.filter(
    ({ path, before, after }) => after && ![null, before, after].includes(standingEntry(path)),
  );
  const paths = clashing.map(({ path }) => path);
  return { lockfiles: paths.filter(isLockfile), manifests: paths.filter(manifestFormat) };
}

/**
 * Merges `incoming` into `standing`, the side that was there first. Where a conflict can have no markers, the file is
 * as `standing` has it, so one that it deleted stays deleted. `corrections` apply to `tree`. The `lockfiles` are no
 * conflict yet, since their package manager may settle them.
 */
export async function mergeSides(
  gitDir: string,
  { base, standing, incoming, lockfiles, manifests }: Sides & Clashes,
): Promise<{ tree: string; corrections: PathWrite[]; conflicts: string[] | null }> {
  const byGit = await mergeTrees(gitDir, standing, incoming);
  const { tree, merged, conflicts } = await mergeManifests(
    gitDir,
    { base, standing, incoming, tree: byGit.tree },
    manifests,
  );
  const { stages } = byGit;
  const corrections = [...(stages ?? [])]
    .filter(([path, entries]) => lockfiles.includes(path) || (entries[1] && entries[3] && !entries[2]))
    .map(([path, entries]) => ({ path, after: entries[2] ?? null }));
  const unsettled = [...(stages?.keys() ?? [])].filter((path) => !lockfiles.includes(path) && !merged.includes(path));
  const files = [...unsettled, ...conflicts];
  const isClean = files.length === 0 && stages?.size !== 0;
  return { tree, corrections, conflicts: isClean ? null : files.map(readablePath) };
}

export async function mergeCommits(
  gitDir: string,
  { ours, theirs, message, at }: { ours: string; theirs: string; message: string; at: number },
): Promise<Composed> {
  const base = (await forkPoint(gitDir, ours, [theirs])) ?? EMPTY_TREE;
  const [ourSide, theirSide] = await Promise.all([
    readDifference(gitDir, base, ours),
    readDifference(gitDir, base, theirs),
  ]);
  const theirEntries = new Map(theirSide.edits.map(({ path, after }) => [path, after]));
  const { lockfiles, manifests } = clashesOf(ourSide.edits, (path) => theirEntries.get(path) ?? null);
  const sides = { base, standing: theirs, incoming: ours };
  const { tree, corrections, conflicts } = await mergeSides(gitDir, { ...sides, lockfiles, manifests });
  const [written] = await writeCommits(gitDir, [{ parents: [ours, theirs], tree, edits: corrections, message, at }]);
  return {
    ...written,
    laid: 1,
    conflict: conflicts && { key: theirs, files: conflicts },
    lockfiles: lockfiles.length > 0 ? { paths: lockfiles.map(readablePath), ...sides } : null,
  };
}
