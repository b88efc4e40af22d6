import { isLockfile } from "@/server/core/ecosystems/manifests";
import { formerBases } from "./read-history";
import { isAncestor, readFiles } from "./read-objects";
import { readDifference, readListing } from "./read-trees";
import type { Repository } from "./repository";
import { runGit } from "./run-git";

type RestoredSearch = Parameters<Repository["findRestored"]>[0];

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
/** A shorter line, such as a closing bracket, does not show where it came from. */
const MIN_LINE = 8;
/** A file that lost more lines than this is known only by its id, as a binary one is. */
const MAX_LINES = 5_000;

/** Files that have nothing to do with each other share such lines. An address in one may hold a secret. */
const IMPORT =
  /^(?!.*:\/\/)(import |from \S+ import |(pub )?use \S+::|using [\w.]+;|#include |((const|let|var) [^=]+= )?require[ (]["'][^"']+["']\)?;?$)/;

/** One character for each byte, so that any encoding survives being written back. */
const linesOf = (bytes: Buffer | undefined): string[] => bytes?.toString("latin1").split(/(?<=\n)/) ?? [];

const unformatted = (line: string): string => line.replace(/[\s"'`,;]/g, "");

/** The lines, trimmed, that each file has in `commit` and lacks in `other`, however they are spaced or quoted there. */
async function linesOnlyIn(
  gitDir: string,
  { commit, other, paths }: { commit: string; other: string; paths: string[] },
): Promise<Map<string, Set<string>>> {
  const [here, there] = await Promise.all([readFiles(gitDir, commit, paths), readFiles(gitDir, other, paths)]);
  const trimmed = (bytes: Buffer | undefined): string[] => linesOf(bytes).map((line) => line.trim());
  return new Map(
    paths.map((path) => {
      const known = new Set(trimmed(there.get(path)).map(unformatted));
      const telling = trimmed(here.get(path)).filter((line) => line.length >= MIN_LINE && !IMPORT.test(line));
      return [path, new Set(telling.filter((line) => !known.has(unformatted(line))))];
    }),
  );
}

/** Those of the lines that no file of the commit holds. */
async function absentFrom(gitDir: string, commit: string, lines: string[]): Promise<Set<string>> {
  if (lines.length === 0) return new Set();
  const input = Buffer.from(lines.join("\n"), "latin1");
  const { stdout } = await runGit({ gitDir, args: ["grep", "-hIF", "-f", "-", commit], input, allow: [1] });
  const found = new Set(linesOf(stdout).map((line) => line.trim()));
  return new Set(lines.filter((line) => !found.has(line)));
}

/** Owners often delete a file in one commit and scrub it later, so each lost commit that the run built on counts. */
async function lostCommits(
  gitDir: string,
  rewrites: RestoredSearch["rewrites"],
): Promise<{ base: string; rewritten: string }[]> {
  const lost = [];
  for (const { base, commit: rewritten, head = base } of rewrites) {
    lost.push({ base, rewritten });
    for (const former of await formerBases(gitDir, { base, head }))
      if (!(await isAncestor(gitDir, former, rewritten))) lost.push({ base: former, rewritten });
  }
  return lost;
}

/**
 * A file counts if it is a removed one under any name, if it gains most of the lines that it lost, or if it gains all
 * that another file lost. In one that conflicts, a single line counts.
 */
export async function findRestored(gitDir: string, options: RestoredSearch): Promise<Map<string, Buffer | null>> {
  const { rewrites, onto, commit, conflicts = [] } = options;
  const written = (await readDifference(gitDir, onto, commit)).changes.filter(
    ({ path, blob }) => blob && !isLockfile(path),
  );
  const paths = written.map(({ path }) => path);
  const removedBlobs = new Set<string | undefined>();
  const losses: [string, Set<string>][] = [];
  for (const { base, rewritten } of await lostCommits(gitDir, rewrites)) {
    const { edits, changes } = await readDifference(gitDir, base, rewritten);
    for (const { before } of edits) removedBlobs.add(before?.split(" ")[1]);
    const shortened = changes.filter(({ removed }) => removed > 0 && removed <= MAX_LINES).map(({ path }) => path);
    losses.push(...(await linesOnlyIn(gitDir, { commit: base, other: rewritten, paths: shortened })));
  }
  removedBlobs.delete(EMPTY_BLOB);
  for (const entry of (await readListing(gitDir, onto)).files.values()) removedBlobs.delete(entry.split(" ")[1]);

  const gains = await linesOnlyIn(gitDir, { commit, other: onto, paths });
  const [before, after] = await Promise.all([readFiles(gitDir, onto, paths), readFiles(gitDir, commit, paths)]);
  const restored = new Map<string, Buffer | null>();
  for (const { path, blob } of written) {
    const suspects = losses.flatMap(([source, lost]) => {
      const back = [...lost].filter((line) => gains.get(path)?.has(line));
      const counts =
        source === path ? conflicts.includes(path) || back.length * 2 > lost.size : back.length === lost.size;
      return counts ? back : [];
    });
    const gone = await absentFrom(gitDir, onto, suspects);
    if (blob && removedBlobs.has(blob)) restored.set(path, before.get(path) ?? null);
    else if (gone.size > 0) {
      const kept = linesOf(after.get(path)).filter((line) => !gone.has(line.trim()));
      restored.set(path, Buffer.from(kept.join(""), "latin1"));
    }
  }
  return restored;
}
