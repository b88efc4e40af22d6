import { LRUCache } from "lru-cache";
import { readAttributes } from "../read-attributes";
import { readSmallBlobs } from "../read-objects";
import { readablePath, readListing } from "../read-trees";

export interface LfsPointer {
  /** Holds one character for each byte. */
  path: string;
  oid: string;
  size: number;
  /** Only a pointer as Git LFS writes it today can be made again from the content, byte for byte. */
  isCanonical: boolean;
}

const MAX_POINTER_BYTES = 1024;
const POINTER = /^version https:\/\/\S+\r?\n(?:.*\r?\n)*?oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,15})\s*$/;

const known = new LRUCache<string, LfsPointer[], { gitDir: string; commit: string }>({
  maxSize: 200_000,
  sizeCalculation: (pointers) => Math.min(pointers.length + 10, 100_000),
  fetchMethod: (_key, _stale, { context }) => findPointers(context.gitDir, context.commit),
  ignoreFetchAbort: true,
});

async function findPointers(gitDir: string, commit: string): Promise<LfsPointer[]> {
  const { files } = await readListing(gitDir, commit);
  const paths = [...files].flatMap(([path, entry]) => (entry.startsWith("100") ? path : []));
  const attributes = await readAttributes(gitDir, commit, paths.map(readablePath));
  const filtered = paths.filter((path) => attributes.get(readablePath(path))?.filter === "lfs");
  const blobAt = (path: string): string => files.get(path)?.split(" ")[1] ?? "";
  // A file that was committed without Git LFS is its own content, and may be large.
  const blobs = await readSmallBlobs(gitDir, filtered.map(blobAt), MAX_POINTER_BYTES);
  return filtered.flatMap((path) => {
    const text = String(blobs.get(blobAt(path)) ?? "");
    const [, oid, size] = POINTER.exec(text) ?? [];
    const isCanonical =
      text === `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${Number(size)}\n`;
    return oid ? { path, oid, size: Number(size), isCanonical } : [];
  });
}

/** The commit's files that `.gitattributes` gives to Git LFS, and that are pointers. */
export function readLfsPointers(gitDir: string, commit: string): Promise<LfsPointer[]> {
  return known.forceFetch(`${gitDir} ${commit}`, { context: { gitDir, commit } });
}
