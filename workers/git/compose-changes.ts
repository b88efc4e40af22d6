import { isLockfile } from "@/server/core/manifests";
import { mergeTrees } from "./merge-commits";
import { treeOf } from "./read-objects";
import { type Edit, type Listing, readablePath, readDifference, readEdits, readListing } from "./read-trees";
import type { Change, Composed } from "./repository";
import { type Draft, writeCommits, writeTip } from "./write-commits";

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** The tree being composed: a shared listing, with the edits so far laid over it. */
class GrowingTree {
  private readonly edited = new Map<string, string | null>();
  private readonly newFolders = new Set<string>();

  constructor(private readonly start: Listing) {}

  entry(path: string): string | null {
    const edited = this.edited.get(path);
    return edited === undefined ? (this.start.files.get(path) ?? null) : edited;
  }

  /** Whether the edit needs no merge. Wherever a file and a folder might share a name, git decides. */
  fits({ path, before }: Edit): boolean {
    if (this.entry(path) !== before) return false;
    if (before) return true;
    const isFolder = this.start.folders.has(path) || this.newFolders.has(path);
    return !isFolder && !foldersOf(path).some((folder) => this.entry(folder));
  }

  apply(edits: Edit[]): void {
    for (const { path, after } of edits) {
      this.edited.set(path, after);
      if (after) for (const folder of foldersOf(path)) this.newFolders.add(folder);
    }
  }

  edits(): Pick<Edit, "path" | "after">[] {
    return [...this.edited].map(([path, after]) => ({ path, after }));
  }
}

/** Git before 2.40 cannot be told a merge's base, so both sides are rewritten as children of it. */
async function mergeEdits(
  gitDir: string,
  { base, ours, edits }: { base: string; ours: Pick<Draft, "tree" | "edits">; edits: Edit[] },
): Promise<{ edits: Edit[]; conflicts: string[] | null }> {
  const [left, right] = await writeCommits(gitDir, [
    { ...ours, parents: [base], message: "ours", at: 0 },
    { edits, parents: [base], message: "theirs", at: 0 },
  ]);
  if (!left || !right) throw new Error("git fast-import wrote fewer commits than it was given.");
  const { tree, conflicts } = await mergeTrees(gitDir, left.commit, right.commit);
  return { edits: (await readDifference(gitDir, left.tree, tree)).edits, conflicts };
}

/** Works out each commit's edits in memory, asks git to merge only where a path has moved on, and writes once. */
export async function composeChanges(
  gitDir: string,
  { onto, changes, at }: { onto: string; changes: Change[]; at: number },
): Promise<Composed> {
  if (changes.length === 0)
    return { commit: onto, tree: await treeOf(gitDir, onto), conflict: null, staleLockfiles: [] };

  const [listing, editsByChange] = await Promise.all([readListing(gitDir, onto), readEdits(gitDir, changes)]);
  const tree = new GrowingTree(listing);
  const drafts: Draft[] = [];
  const stale = new Set<string>();
  let conflict: Composed["conflict"] = null;

  for (const [index, { key, base, message, mergeParent }] of changes.entries()) {
    let edits = (editsByChange[index] ?? []).filter(({ path, before, after }) => {
      if (!isLockfile(path) || tree.entry(path) === before) return true;
      if (tree.entry(path) !== after) stale.add(readablePath(path));
      return false;
    });
    if (!edits.every((edit) => tree.fits(edit))) {
      const ours = { tree: await treeOf(gitDir, onto), edits: tree.edits() };
      const merged = await mergeEdits(gitDir, { base, ours, edits });
      edits = merged.edits;
      if (merged.conflicts) conflict = { key, files: [...merged.conflicts] };
    }
    tree.apply(edits);
    drafts.push({
      parents: [index === 0 ? onto : index - 1, ...(mergeParent ? [mergeParent] : [])],
      edits,
      message,
      at,
    });
    if (conflict) break;
  }
  return { ...(await writeTip(gitDir, drafts)), conflict, staleLockfiles: [...stale].sort() };
}
