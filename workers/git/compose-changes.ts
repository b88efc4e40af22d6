import { foldersAbove } from "@/server/core/claims/claims";
import { type Clashes, clashesOf, mergeSides } from "./merge-commits";
import { treeOf } from "./read-objects";
import type { GitListing, PathEdit, PathWrite } from "./read-trees";
import { readablePath, readDifference, readEdits, readListing } from "./read-trees";
import type { Change, Composed } from "./repository";
import { type CommitDraft, type WrittenCommit, writeCommits } from "./write-commits";

/** The tree being composed: a shared listing, with the edits so far laid over it. */
class GrowingTree {
  private readonly edited = new Map<string, string | null>();
  private readonly newFolders = new Set<string>();

  constructor(private readonly start: GitListing) {}

  entry(path: string): string | null {
    const edited = this.edited.get(path);
    return edited === undefined ? (this.start.files.get(path) ?? null) : edited;
  }

  /** Whether the edit needs no merge. Wherever a file and a folder might share a name, git decides. */
  fits({ path, before }: PathEdit): boolean {
    if (this.entry(path) !== before) return false;
    if (before) return true;
    const isFolder = this.start.folders.has(path) || this.newFolders.has(path);
    return !isFolder && !foldersAbove(path).some((folder) => this.entry(folder));
  }

  apply(edits: PathWrite[]): void {
    for (const { path, after } of edits) {
      this.edited.set(path, after);
      if (after) for (const folder of foldersAbove(path)) this.newFolders.add(folder);
    }
  }

  edits(): PathWrite[] {
    return [...this.edited].map(([path, after]) => ({ path, after }));
  }
}

/** Git before 2.40 cannot be told a merge's base, so both sides are rewritten as children of it. */
async function mergeEdits(
  gitDir: string,
  options: { base: string; ours: Pick<CommitDraft, "tree" | "edits">; edits: PathEdit[]; clashes: Clashes },
): Promise<{ edits: PathWrite[]; conflicts: string[] | null }> {
  const { base, ours, edits, clashes } = options;
  const [left, right] = await writeCommits(gitDir, [
    { ...ours, parents: [base], message: "ours", at: 0 },
    { edits, parents: [base], message: "theirs", at: 0 },
  ]);
  const sides = { base, standing: left.commit, incoming: right.commit, ...clashes };
  const { tree, corrections, conflicts } = await mergeSides(gitDir, sides);
  const merged = (await readDifference(gitDir, left.tree, tree)).edits;
  return { edits: merged.filter((edit) => !corrections.some(({ path }) => path === edit.path)), conflicts };
}

/** Works out each commit's edits in memory, asks git to merge only where a path has moved on, and writes once. */
export async function composeChanges(
  gitDir: string,
  { onto, changes, at }: { onto: string; changes: Change[]; at: number },
): Promise<Composed> {
  if (changes.length === 0)
    return { commit: onto, tree: await treeOf(gitDir, onto), laid: 0, conflict: null, lockfiles: null };

  const [listing, editsByChange] = await Promise.all([readListing(gitDir, onto), readEdits(gitDir, changes)]);
  const tree = new GrowingTree(listing);
  const drafts: CommitDraft[] = [];
  let lockfiles: string[] = [];
  let conflict: Composed["conflict"] = null;

  for (const [index, { key, base, message, mergeParent }] of changes.entries()) {
    const own = editsByChange[index] ?? [];
    let edits: PathWrite[] = own;
    if (!own.every((edit) => tree.fits(edit))) {
      const clashes = clashesOf(own, (path) => tree.entry(path));
      lockfiles = clashes.lockfiles;
      const ours = { tree: await treeOf(gitDir, onto), edits: tree.edits() };
      const merged = await mergeEdits(gitDir, { base, ours, edits: own, clashes });
      edits = merged.edits;
      if (merged.conflicts) conflict = { key, files: merged.conflicts };
    }
    tree.apply(edits);
    const parents = [index === 0 ? onto : index - 1, ...(mergeParent ? [mergeParent] : [])];
    drafts.push({ parents, edits, message, at });
    if (conflict || lockfiles.length > 0) break;
  }
  const written = await writeCommits(gitDir, drafts);
  const [tip, last] = [written.at(-1) as WrittenCommit, changes[drafts.length - 1] as Change];
  const sides = { base: last.base, standing: written.at(-2)?.commit ?? onto, incoming: last.commit };
  const paths = lockfiles.map(readablePath);
  return { ...tip, laid: drafts.length, conflict, lockfiles: paths.length > 0 ? { paths, ...sides } : null };
}
