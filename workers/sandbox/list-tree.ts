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
  /** The same for commits whose .gitattributes files are the same. */
  attributes: string;
}

const notedByFiles = new WeakMap<object, Pick<Listing, "manifests" | "attributes">>();

function noteFiles(files: Listing["files"]): Pick<Listing, "manifests" | "attributes"> {
  const paths = [...files.keys()];
  const attributes = paths.filter((path) => path.endsWith(".gitattributes"));
  return {
    manifests: paths.filter((path) => isManifest(path) || isLockfile(path)),
    attributes: attributes.map((path) => `${files.get(path)} ${path}`).join("\0"),
  };
}

export async function listTree(repository: Repository, commit: string): Promise<Listing> {
  const [tree, { files }] = await Promise.all([repository.treeOf(commit), readListing(repository.gitDir, commit)]);
  const noted = notedByFiles.get(files) ?? noteFiles(files);
  notedByFiles.set(files, noted);
  return { repository, commit, tree, files, ...noted };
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
