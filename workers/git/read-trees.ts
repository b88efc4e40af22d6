import { LRUCache } from "lru-cache";
import type { FileChange } from "@/server/core/changes/file-change";
import { checkIds } from "./check-names";
import { runGit } from "./run-git";

/**
 * One path's change. An entry is "<mode> <id>", or null where there is no file. Paths hold one character for each
 * byte, so that a name which isn't UTF-8 survives being written back.
 */
export interface PathEdit {
  path: string;
  before: string | null;
  after: string | null;
}

/** What an edit writes, without what was there before. */
export type PathWrite = Pick<PathEdit, "path" | "after">;

export interface GitListing {
  files: Map<string, string>;
  folders: Set<string>;
}

const DIFF = ["diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"];
const byLength = { maxSize: 100_000, sizeCalculation: (list: unknown[]): number => list.length + 1 };
const edits = new LRUCache<string, PathEdit[]>(byLength);
const fileChanges = new LRUCache<string, FileChange[]>(byLength);
/** A listing counts for a third of the room at most, so that a run's base stays however large it is. */
const listings = new LRUCache<string, GitListing>({
  maxSize: 300_000,
  sizeCalculation: ({ files }) => Math.min(files.size + 10, 100_000),
});

export function readablePath(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

export function storedPath(path: string): string {
  return Buffer.from(path).toString("latin1");
}

async function readFields(gitDir: string, args: string[], input?: string): Promise<string[]> {
  return (await runGit({ gitDir, args, input })).stdout.toString("latin1").split("\0").slice(0, -1);
}

function parseEdit(header: string, path: string): PathEdit {
  const [oldMode, newMode, oldId, newId] = header.slice(1).split(" ");
  return {
    path,
    before: oldMode === "000000" ? null : `${oldMode} ${oldId}`,
    after: newMode === "000000" ? null : `${newMode} ${newId}`,
  };
}

export async function readListing(gitDir: string, commit: string): Promise<GitListing> {
  checkIds(commit);
  const known = listings.get(`${gitDir} ${commit}`);
  if (known) return known;
  const listing: GitListing = { files: new Map(), folders: new Set() };
  for (const line of await readFields(gitDir, ["ls-tree", "-r", "-t", "-z", commit])) {
    const tab = line.indexOf("\t");
    const [mode, type, id] = line.slice(0, tab).split(" ");
    if (type === "tree") listing.folders.add(line.slice(tab + 1));
    else listing.files.set(line.slice(tab + 1), `${mode} ${id}`);
  }
  listings.set(`${gitDir} ${commit}`, listing);
  return listing;
}

/** The edits between each pair of commits. One git process reads all that are not cached. */
export async function readEdits(gitDir: string, pairs: { base: string; commit: string }[]): Promise<PathEdit[][]> {
  const unknown: { key: string; line: string; list: PathEdit[] }[] = [];
  const lists = pairs.map(({ base, commit }) => {
    checkIds(base, commit);
    const key = `${gitDir} ${base} ${commit}`;
    const known = base === commit ? [] : edits.get(key);
    if (known) return known;
    const list: PathEdit[] = [];
    unknown.push({ key, line: `${commit} ${base}\n`, list });
    return list;
  });
  if (unknown.length === 0) return lists;

  const fields = await readFields(gitDir, [...DIFF, "--stdin", "--always"], unknown.map(({ line }) => line).join(""));
  let current = -1;
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] ?? "";
    if (field.startsWith(":")) unknown[current]?.list.push(parseEdit(field, fields[++at] ?? ""));
    else current++;
  }
  // Git passes over a commit that it lacks, which would give every later pair the wrong edits.
  if (current + 1 !== unknown.length) throw new Error(`A commit to compare is not in ${gitDir}.`);
  for (const { key, list } of unknown) edits.set(key, list);
  return lists;
}

/** `from` and `to` may be commits or trees. */
export async function readDifference(
  gitDir: string,
  from: string,
  to: string,
): Promise<{ edits: PathEdit[]; changes: FileChange[] }> {
  checkIds(from, to);
  const key = `${gitDir} ${from} ${to}`;
  const known = { edits: edits.get(key), changes: fileChanges.get(key) };
  if (known.edits && known.changes) return { edits: known.edits, changes: known.changes };

  const fields = await readFields(gitDir, [...DIFF, "--numstat", from, to]);
  const list: PathEdit[] = [];
  let at = 0;
  for (; fields[at]?.startsWith(":"); at += 2) list.push(parseEdit(fields[at] ?? "", fields[at + 1] ?? ""));
  const changes = list.map(({ path, before, after }, index): FileChange => {
    const [added, removed] = (fields[at + index] ?? "").split("\t");
    const blob = after?.split(" ")[1] ?? null;
    const status = before && after ? "modified" : after ? "added" : "deleted";
    return { path: readablePath(path), status, blob, added: Number(added) || 0, removed: Number(removed) || 0 };
  });
  edits.set(key, list);
  fileChanges.set(key, changes);
  return { edits: list, changes };
}
