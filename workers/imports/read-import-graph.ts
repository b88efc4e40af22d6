import { setImmediate as yieldToOthers } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { checkIds } from "@/workers/git/check-names";
import type { Repository } from "@/workers/git/repository";
import { gitText } from "@/workers/git/run-git";
import { pythonResolver } from "./resolve-python";

const MAX_FILES = 20_000;
const MAX_FILE_BYTES = 512 * 1024;
const MAX_TOTAL_BYTES = 128 * 1024 * 1024;
const BATCH = 500;

const SOURCE = /\.([cm]?[jt]s|[jt]sx|pyi?)$/;
const PYTHON = /\.pyi?$/;
const SETTINGS = /(^|\/)(package|[tj]sconfig[^/]*)\.json$/;
const NOT_OURS = /(^|\/)(node_modules|site-packages|vendor|third_party|\.yarn)\/|\.min\.js$/;

interface Blob {
  path: string;
  id: string;
  size: number;
}

/** By blob, so that a later commit parses only what changed. */
const parsed = new LRUCache<string, string[]>({ maxSize: 300_000, sizeCalculation: (names) => names.length + 1 });

async function listBlobs(gitDir: string, commit: string): Promise<Blob[]> {
  checkIds(commit);
  const listing = await gitText({ gitDir, args: ["ls-tree", "-r", "-l", "-z", commit] });
  const lines = listing.matchAll(/\d+ blob (\w+) +(\d+)\t([^\0]+)\0/g);
  return [...lines].map(([, id = "", size, path = ""]) => ({ path, id, size: Number(size) }));
}

/** Past the limits, settings and the files nearest the top are kept. */
function withinLimits(blobs: Blob[]): Blob[] {
  let bytes = 0;
  return blobs
    .filter(({ path, size }) => (SOURCE.test(path) || SETTINGS.test(path)) && size <= MAX_FILE_BYTES)
    .filter(({ path }) => !NOT_OURS.test(path))
    .map((blob) => ({ blob, rank: SETTINGS.test(blob.path) ? 0 : blob.path.split("/").length }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_FILES)
    .map(({ blob }) => blob)
    .filter(({ size }) => {
      bytes += size;
      return bytes <= MAX_TOTAL_BYTES;
    });
}

async function parse(path: string, text: string): Promise<string[]> {
  // Parsing a large repository takes seconds, in which the worker must still renew its leases.
  await yieldToOthers();
  if (PYTHON.test(path)) return (await import("./parse-python")).parsePython(text);
  return (await import("./parse-scripts")).parseScript(path, text);
}

/**
 * For each JavaScript, TypeScript or Python file, the repository's files that it imports. Files that import none are
 * left out. It reads blobs only, and runs nothing from the repository.
 */
export async function readImportGraph(options: {
  repository: Repository;
  commit: string;
}): Promise<Record<string, string[]>> {
  const { repository, commit } = options;
  const blobs = await listBlobs(repository.gitDir, commit);
  const chosen = withinLimits(blobs);
  const sources = chosen.filter(({ path }) => SOURCE.test(path));
  if (sources.length === 0) return {};

  async function readTexts(list: Blob[]): Promise<Map<string, string>> {
    const found = await repository.readFiles(
      commit,
      list.map(({ path }) => path),
    );
    return new Map([...found].map(([path, bytes]) => [path, new TextDecoder().decode(bytes)]));
  }

  const files = new Set(blobs.map(({ path }) => path));
  const { scriptResolver } = await import("./resolve-scripts");
  const resolveScript = scriptResolver(files, await readTexts(chosen.filter(({ path }) => SETTINGS.test(path))));
  const resolvePython = pythonResolver(files);
  const keyOf = ({ id, path }: Blob): string => id + path.slice(path.lastIndexOf("."));

  const graph: Record<string, string[]> = {};
  for (let start = 0; start < sources.length; start += BATCH) {
    const batch = sources.slice(start, start + BATCH).map((blob) => ({ ...blob, known: parsed.get(keyOf(blob)) }));
    const texts = await readTexts(batch.filter(({ known }) => !known));
    for (const blob of batch) {
      const { path, known } = blob;
      // A copy, as a slice of a string keeps the whole file in memory.
      const names = known ?? structuredClone(await parse(path, texts.get(path) ?? ""));
      parsed.set(keyOf(blob), names);
      const resolve = PYTHON.test(path) ? resolvePython : resolveScript;
      const imported = new Set(names.flatMap((name) => resolve(path, name) ?? []));
      imported.delete(path);
      if (imported.size > 0) graph[path] = [...imported].sort();
    }
    await yieldToOthers();
  }
  return graph;
}
