import JSON5 from "json5";
import { SUBMODULE_MODE } from "@/server/core/claims/uncommittable";
import { isManifestOrLockfile } from "@/server/core/ecosystems/manifests";
import { readEdits, readListing, storedPath } from "@/workers/git/read-trees";
import type { ExternalFiles, Repository } from "@/workers/git/repository";

/** A commit, as much as a workspace needs to know of it. */
export interface TreeListing {
  repository: Repository;
  commit: string;
  tree: string;
  /** Each file's mode and blob, by its path. Paths hold one character for each byte. */
  files: Map<string, string>;
  /** The paths of the manifests and lockfiles. */
  manifests: string[];
  /** A key that is equal for two commits when their .gitattributes files are. */
  attributes: string;
  hasSubmodules: boolean;
  /**
   * What the worker holds of its submodules and LFS files, if they were asked for and it has any. The key changes with
   * the submodules' commits and with what is missing.
   */
  external?: ExternalFiles & { key: string };
}

type NotedFiles = Pick<TreeListing, "manifests" | "attributes" | "hasSubmodules">;

const notedByFiles = new WeakMap<object, NotedFiles>();

export const isAttributesFile = (path: string): boolean => path.endsWith(".gitattributes");
const isSubmodule = (entry: string | null): boolean => entry?.startsWith(SUBMODULE_MODE) ?? false;

function noteFiles(files: TreeListing["files"]): NotedFiles {
  const paths = [...files.keys()];
  const attributes = paths.filter(isAttributesFile);
  return {
    manifests: paths.filter(isManifestOrLockfile),
    attributes: attributes.map((path) => `${files.get(path)} ${path}`).join("\0"),
    hasSubmodules: [...files.values()].some(isSubmodule),
  };
}

export async function listTree(repository: Repository, commit: string): Promise<TreeListing> {
  const [tree, { files }] = await Promise.all([repository.treeOf(commit), readListing(repository.gitDir, commit)]);
  const noted = notedByFiles.get(files) ?? noteFiles(files);
  notedByFiles.set(files, noted);
  return { repository, commit, tree, files, ...noted };
}

/** As `listTree`, from the listing of a nearby commit. In a large repository that is much quicker than listing every file again. */
export async function listTreeFrom(near: TreeListing, commit: string): Promise<TreeListing> {
  const { repository } = near;
  if (commit === near.commit) return near;
  const [tree, [edits = []]] = await Promise.all([
    repository.treeOf(commit),
    readEdits(repository.gitDir, [{ base: near.commit, commit }]),
  ]);
  const edited = new Map(edits.map(({ path, after }) => [path, after]));
  const added = edits.filter(({ before }) => !before).map(({ path }) => path);
  const files = new Map<string, string>();
  // In git's order, on which the keys of cached layers depend.
  for (const path of [...near.files.keys(), ...added].sort()) {
    const entry = edited.has(path) ? edited.get(path) : near.files.get(path);
    if (entry) files.set(path, entry);
  }
  const isNoted = edits.some(
    ({ path, before, after }) =>
      isManifestOrLockfile(path) || isAttributesFile(path) || [before, after].some(isSubmodule),
  );
  return { ...near, commit, tree, files, ...(isNoted && noteFiles(files)) };
}

/** Looks up the mode of a path as people write it. */
export function modesOf(files: ReadonlyMap<string, string>): (path: string) => string | undefined {
  return (path) => files.get(storedPath(path))?.split(" ")[0];
}

/** A small file's text, without a byte-order mark. */
export async function readText({ repository, commit, files }: TreeListing, path: string): Promise<string | undefined> {
  return files.has(path) ? (await repository.readTexts(commit, [path])).get(path) : undefined;
}

/** Undefined if the file is missing or broken: whichever tool needs it will say what is wrong. Comments are allowed. */
export async function readJson(listing: TreeListing, path: string): Promise<unknown> {
  const text = await readText(listing, path);
  try {
    return text && JSON5.parse(text);
  } catch {
    return undefined;
  }
}
