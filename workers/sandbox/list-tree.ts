import JSON5 from "json5";
import { isLockfile, isManifest } from "@/server/core/manifests";
import { readListing } from "@/workers/git/read-trees";
import type { Repository } from "@/workers/git/repository";

/** A commit, as much as a workspace needs to know of it. */
export interface Listing {
  repository: Repository;
  commit: string;
  tree: string;
  /** Each file's mode and blob, by its path. Paths hold one character for each byte. */
  files: Map<string, string>;
  /** The paths of the manifests and lockfiles. */
  manifests: string[];
}

const manifestsByFiles = new WeakMap<object, string[]>();

export async function listTree(repository: Repository, commit: string): Promise<Listing> {
  const [tree, { files }] = await Promise.all([repository.treeOf(commit), readListing(repository.gitDir, commit)]);
  const manifests =
    manifestsByFiles.get(files) ?? [...files.keys()].filter((path) => isManifest(path) || isLockfile(path));
  manifestsByFiles.set(files, manifests);
  return { repository, commit, tree, files, manifests };
}

/** A small file's text, without a byte-order mark. */
export async function readText({ repository, commit, files }: Listing, path: string): Promise<string | undefined> {
  if (!files.has(path)) return undefined;
  return new TextDecoder().decode((await repository.readFiles(commit, [path])).get(path));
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
