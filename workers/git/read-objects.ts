import { LRUCache } from "lru-cache";
import { checkIds } from "./check-names";
import { gitText, runGit } from "./run-git";

const MEGABYTE = 1024 * 1024;

/** Answers about immutable objects. Keys start with the bare copy's folder. */
const facts = new LRUCache<string, string>({ max: 50_000 });
const contents = new LRUCache<string, { bytes: Buffer | null }>({
  maxSize: 16 * MEGABYTE,
  maxEntrySize: MEGABYTE,
  sizeCalculation: ({ bytes }, key) => (bytes?.length ?? 0) + key.length + 200,
});

/** A bare copy that was dropped and made again may lack objects that the old one had. */
export function forgetObjects(): void {
  facts.clear();
}

export function rememberTree(gitDir: string, commit: string, tree: string): void {
  facts.set(`${gitDir} ${commit}`, tree);
}

/** The trees of those commits that the bare copy holds. An absence is never remembered. */
export async function findTrees(gitDir: string, commits: string[]): Promise<Map<string, string>> {
  checkIds(...commits);
  const trees = new Map<string, string>();
  const unknown: string[] = [];
  for (const commit of commits) {
    const tree = facts.get(`${gitDir} ${commit}`);
    if (tree) trees.set(commit, tree);
    else unknown.push(commit);
  }
  if (unknown.length === 0) return trees;

  const input = unknown.map((commit) => `${commit}^{tree}\n`).join("");
  const lines = (await gitText({ gitDir, args: ["cat-file", "--batch-check=%(objectname)"], input })).split("\n");
  unknown.forEach((commit, index) => {
    const tree = lines[index];
    if (!tree || tree.endsWith(" missing")) return;
    trees.set(commit, tree);
    rememberTree(gitDir, commit, tree);
  });
  return trees;
}

export async function has(gitDir: string, commit: string): Promise<boolean> {
  return (await findTrees(gitDir, [commit])).has(commit);
}

export async function treeOf(gitDir: string, commit: string): Promise<string> {
  const tree = (await findTrees(gitDir, [commit])).get(commit);
  if (!tree) throw new Error(`Commit ${commit} is not in ${gitDir}.`);
  return tree;
}

export async function isAncestor(gitDir: string, ancestor: string, descendant: string): Promise<boolean> {
  checkIds(ancestor, descendant);
  const key = `${gitDir} ${ancestor} ${descendant}`;
  if (ancestor === descendant || facts.has(key)) return true;
  const { code } = await runGit({ gitDir, args: ["merge-base", "--is-ancestor", ancestor, descendant], allow: [1] });
  // A "no" can turn into a "yes" when a shallow history is deepened.
  if (code === 0) facts.set(key, "ancestor");
  return code === 0;
}

export async function readFiles(gitDir: string, commit: string, paths: string[]): Promise<Map<string, Buffer>> {
  checkIds(commit);
  const files = new Map<string, Buffer>();
  const unknown: string[] = [];
  for (const path of new Set(paths)) {
    const known = contents.get(`${gitDir} ${commit} ${path}`);
    if (known?.bytes) files.set(path, Buffer.from(known.bytes));
    // No tree holds a name with a NUL or a leading dot segment, and git would fail the whole batch over one.
    else if (!known && !/^\.\.?\/|\0/.test(path)) unknown.push(path);
  }
  if (unknown.length === 0) return files;

  const names = [commit, ...unknown.map((path) => `${commit}:${path}`)];
  const { stdout } = await runGit({ gitDir, args: ["cat-file", "--batch", "-z"], input: `${names.join("\0")}\0` });
  const [found, ...objects] = splitBatch(stdout, names);
  if (!found) throw new Error(`Commit ${commit} is not in ${gitDir}.`);
  unknown.forEach((path, index) => {
    const object = objects[index];
    const bytes = object?.type === "blob" ? object.bytes : null;
    if (bytes) files.set(path, bytes);
    contents.set(`${gitDir} ${commit} ${path}`, { bytes: bytes && Buffer.from(bytes) });
  });
  return files;
}

/** Those of the blobs that are smaller than `maxBytes`, by their ids. A larger one is never read. */
export async function readSmallBlobs(gitDir: string, ids: string[], maxBytes: number): Promise<Map<string, Buffer>> {
  if (ids.length === 0) return new Map();
  const lines = (names: string[]): string => names.map((name) => `${name}\n`).join("");
  const sizes = await gitText({ gitDir, args: ["cat-file", "--batch-check=%(objectsize)"], input: lines(ids) });
  const small = sizes.split("\n").flatMap((size, index) => (Number(size) < maxBytes ? (ids[index] ?? []) : []));
  const objects = splitBatch(
    (await runGit({ gitDir, args: ["cat-file", "--batch"], input: lines(small) })).stdout,
    small,
  );
  return new Map(small.map((id, index) => [id, objects[index]?.bytes ?? Buffer.alloc(0)]));
}

function splitBatch(output: Buffer, names: string[]): ({ type: string; bytes: Buffer } | null)[] {
  let at = 0;
  return names.map((name) => {
    const missing = Buffer.from(`${name} missing\n`);
    if (missing.equals(output.subarray(at, at + missing.length))) {
      at += missing.length;
      return null;
    }
    const start = output.indexOf("\n", at) + 1;
    const [, type = "", size] = output.toString("latin1", at, start - 1).split(" ");
    at = size === undefined ? start : start + Number(size) + 1;
    return { type, bytes: output.subarray(start, at - 1) };
  });
}
