import JSON5 from "json5";
import { LRUCache } from "lru-cache";
import { isLockfile, isManifest } from "@/server/core/manifests";
import type { Repository } from "@/workers/git/repository";
import { gitText } from "@/workers/git/run-git";

/** A commit, as much as a workspace needs to know of it. */
export interface Listing {
  repository: Repository;
  commit: string;
  tree: string;
  /** Each file's mode and blob, by its path. */
  files: Map<string, string>;
  /** The paths of the manifests and lockfiles. */
  manifests: string[];
}

const MOST_REMEMBERED_FILES = 100_000;
const listings = new LRUCache<string, Listing>({
  maxSize: MOST_REMEMBERED_FILES,
  sizeCalculation: ({ files }) => files.size + 1000,
});

export async function listTree(repository: Repository, commit: string): Promise<Listing> {
  const key = `${repository.gitDir} ${commit}`;
  const known = listings.get(key);
  if (known) return { ...known, repository };
  const tree = await repository.treeOf(commit);
  const text = await gitText({ gitDir: repository.gitDir, args: ["ls-tree", "-rz", tree] });
  const files = new Map<string, string>();
  for (const line of text.split("\0")) {
    const tab = line.indexOf("\t");
    if (tab > 0) files.set(line.slice(tab + 1), line.slice(0, tab));
  }
  const manifests = [...files.keys()].filter((path) => isManifest(path) || isLockfile(path));
  const listing = { repository, commit, tree, files, manifests };
  listings.set(key, listing);
  return listing;
}

const texts = new LRUCache<string, string>({ maxSize: 4_000_000, sizeCalculation: (text) => text.length + 100 });

/** A small file's text, without a byte-order mark. */
export async function readText({ repository, commit, files }: Listing, path: string): Promise<string | undefined> {
  const blob = files.get(path);
  if (!blob) return undefined;
  const text = texts.get(blob) ?? new TextDecoder().decode((await repository.readFiles(commit, [path])).get(path));
  texts.set(blob, text);
  return text;
}

/** Undefined if the file is missing or broken: whichever tool needs it will say what is wrong. Comments are allowed. */
export async function readJson(listing: Listing, path: string): Promise<unknown> {
  const text = await readText(listing, path);
  try {
    return text && JSON5.parse(text);
  } catch {
    return undefined;
  }
}
