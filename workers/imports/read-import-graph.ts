import { setImmediate as yieldToOthers } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { looksLike } from "@/server/core/ecosystems";
import { SOURCES } from "@/server/core/ecosystems/sources";
import type { Found } from "@/server/core/syntax/query";
import { checkIds } from "@/workers/git/check-names";
import type { Repository } from "@/workers/git/repository";
import { gitText } from "@/workers/git/run-git";
import { searchCode } from "@/workers/syntax/search-code";

const MAX_FILES = 20_000;
const MAX_FILE_BYTES = 512 * 1024;
const MAX_TOTAL_BYTES = 128 * 1024 * 1024;
const BATCH = 500;

const LANGUAGES = SOURCES.flatMap((source) => (source.imports ? [{ ...source.imports, source }] : []));
type Language = (typeof LANGUAGES)[number];
const languageOf = (path: string): Language | undefined => LANGUAGES.find(({ files }) => files.test(path));
const isSettings = (path: string): boolean => LANGUAGES.some(({ settingsFiles }) => settingsFiles?.test(path));

interface Blob {
  path: string;
  id: string;
  size: number;
}

const pathOf = ({ path }: Blob): string => path;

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
    .filter(({ path, size }) => (languageOf(path) || isSettings(path)) && size <= MAX_FILE_BYTES)
    .filter(({ path }) => !looksLike("thirdParty", path))
    .map((blob) => ({ blob, rank: isSettings(blob.path) ? 0 : blob.path.split("/").length }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_FILES)
    .map(({ blob }) => blob)
    .filter(({ size }) => {
      bytes += size;
      return bytes <= MAX_TOTAL_BYTES;
    });
}

async function importsIn(language: Language, path: string, text: string): Promise<string[]> {
  const last = [...text.matchAll(language.candidates)].at(-1);
  if (!last) return [];
  const search = (part: string): Promise<Found[][] | null> =>
    searchCode(language.source, { path, text: part }, [language.query, { kind: "ERROR" }]);
  const inHead = await search(`${text.slice(0, last.index + last[0].length)}\n`);
  // An error may mean that the cut fell inside a comment or a string, whose text then passes for code.
  const [found = []] = (inHead?.[1]?.length ? await search(text) : inHead) ?? [];
  return found.map(language.nameOf);
}

/**
 * For each file of a language whose imports are known, the repository's files that it imports. Files that were not
 * read are left out. It reads blobs only, and runs nothing from the repository.
 */
export async function readImportGraph(options: {
  repository: Repository;
  commit: string;
}): Promise<Record<string, string[]>> {
  const { repository, commit } = options;
  const blobs = await listBlobs(repository.gitDir, commit);
  const chosen = withinLimits(blobs);

  const read = (list: Blob[]): Promise<Map<string, string>> => repository.readTexts(commit, list.map(pathOf));
  const files = new Set(blobs.map(pathOf));
  const sources = chosen.filter(({ path }) => languageOf(path));
  const settings = await read(sources.length > 0 ? chosen.filter(({ path }) => isSettings(path)) : []);
  const resolvers = new Map(LANGUAGES.map((language) => [language, language.resolver(files, settings)]));
  const keyOf = ({ id, path }: Blob): string => id + path.slice(path.lastIndexOf("."));

  const graph: Record<string, string[]> = {};
  for (let start = 0; start < sources.length; start += BATCH) {
    const batch = sources.slice(start, start + BATCH).map((blob) => ({ ...blob, known: parsed.get(keyOf(blob)) }));
    const texts = await read(batch.filter(({ known }) => !known));
    for (const blob of batch) {
      const { path, known } = blob;
      const language = languageOf(path) as Language;
      const names = known ?? (await importsIn(language, path, texts.get(path) ?? ""));
      parsed.set(keyOf(blob), names);
      const imported = new Set(names.flatMap((name) => resolvers.get(language)?.(path, name) ?? []));
      imported.delete(path);
      graph[path] = [...imported].sort();
    }
    // Resolving a large repository takes seconds, in which the worker must still renew its leases.
    await yieldToOthers();
  }
  return graph;
}
