import { isLockfile, manifestFormat } from "@/server/core/ecosystems/manifests";
import { foldersAbove, globMatcher, isGlob, normaliseClaim } from "./claims";

/** A claim cut at its slashes. `**` stands for any number of segments. */
type ClaimSegments = readonly string[];

const NO_FILES = indexFiles([]);
const MIGRATION_FOLDERS = new Set(["migrations", "migration", "migrate", "alembic"]);

function expandBraces(glob: string, room = 64): string[] {
  const match = /\{([^{}]*,[^{}]*)\}/.exec(glob);
  if (!match) return [glob];
  const choices = (match[1] ?? "").split(",");
  if (choices.length > room) return ["**"];
  const [before, after] = [glob.slice(0, match.index), glob.slice(match.index + match[0].length)];
  return choices.flatMap((choice) => expandBraces(before + choice + after, Math.floor(room / choices.length)));
}

/** The repository settles whether a plain path is a file or a folder. A new one without an extension may be either. */
export function patternsOf(claims: readonly string[], repository = NO_FILES): ClaimSegments[] {
  return claims
    .map(normaliseClaim)
    .flatMap((claim) => {
      if (claim === ".") return ["**"];
      if (isGlob(claim)) return expandBraces(claim);
      // Lockfiles are regenerated at the merge, so they hold nothing up.
      if (isLockfile(claim)) return [];
      const isFile = repository.files.has(claim) || (!repository.folders.has(claim) && /\.[^/]+$/.test(claim));
      return [isFile ? claim : `${claim}/**`];
    })
    .map((pattern) => pattern.split("/"));
}

/** The patterns in which two issues can get in each other's way. Manifests merge by structure, so they are left out. */
export function exclusivePatternsOf(claims: readonly string[], repository = NO_FILES): ClaimSegments[] {
  const isMerged = (path: string): boolean => isLockfile(path) || manifestFormat(path) !== undefined;
  // Without its stars, `requirements*.txt` is a manifest's name.
  return patternsOf(claims, repository).filter(
    (pattern) => !isMerged(pattern.join("/").replace(/(?<=\w)\*(?=\.)/, "")),
  );
}

function segmentsMeet(a: string, b: string): boolean {
  const [aWild, bWild] = [/[*?]/.test(a), /[*?]/.test(b)];
  if (!aWild && !bWild) return a === b;
  if (!aWild || !bWild) return aWild ? globMatcher(a)(b) : globMatcher(b)(a);
  // Two wildcards can name one new file unless their fixed starts or ends differ.
  const [aParts, bParts] = [a.split(/[*?]/), b.split(/[*?]/)];
  const [aStart = "", bStart = "", aEnd = "", bEnd = ""] = [aParts[0], bParts[0], aParts.at(-1), bParts.at(-1)];
  return (aStart.startsWith(bStart) || bStart.startsWith(aStart)) && (aEnd.endsWith(bEnd) || bEnd.endsWith(aEnd));
}

function patternsMeet(a: ClaimSegments, b: ClaimSegments): boolean {
  // Most pairs part within their first segments, and a large plan has millions of pairs.
  for (const [index, x] of a.entries()) {
    const y = b[index];
    if (y === undefined || x === "**" || y === "**") break;
    if (x !== y && !segmentsMeet(x, y)) return false;
  }
  const failed = new Set<number>();
  const meet = (i: number, j: number): boolean => {
    const [x, y] = [a[i], b[j]];
    if (x === undefined && y === undefined) return true;
    if (failed.has(i * 1024 + j)) return false;
    failed.add(i * 1024 + j);
    if (x === "**" && (meet(i + 1, j) || (y !== undefined && meet(i, j + 1)))) return true;
    if (y === "**" && (meet(i, j + 1) || (x !== undefined && meet(i + 1, j)))) return true;
    if (x === undefined || y === undefined || x === "**" || y === "**") return false;
    return segmentsMeet(x, y) && meet(i + 1, j + 1);
  };
  return meet(0, 0);
}

function addsMigration(patterns: readonly ClaimSegments[]): boolean {
  return patterns.some((pattern) => pattern.some((segment) => MIGRATION_FOLDERS.has(segment)));
}

/** Whether some path, present or new, could fall to both. */
export function sharePath(a: readonly ClaimSegments[], b: readonly ClaimSegments[]): boolean {
  return a.some((x) => b.some((y) => patternsMeet(x, y)));
}

/** Database migrations are ordered, so any two count. */
export function overlap(a: readonly ClaimSegments[], b: readonly ClaimSegments[]): boolean {
  return sharePath(a, b) || (addsMigration(a) && addsMigration(b));
}

export function indexFiles(files: readonly string[]): { files: Set<string>; folders: Set<string> } {
  return { files: new Set(files), folders: new Set(files.flatMap(foldersAbove)) };
}
