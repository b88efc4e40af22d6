import { posix } from "node:path";
import { claimMatcher } from "@/server/core/claims/claims";
import { filterProblem, namedClaims, submoduleProblem } from "@/server/core/claims/uncommittable";
import { quote } from "@/server/core/text/quote";
import { attributeValue } from "@/workers/git/read-attributes";
import { readablePath } from "@/workers/git/read-trees";
import { ROOT } from "@/workers/sandbox/drivers/driver";
import type { Sandbox } from "@/workers/sandbox/sandbox";
import { gitStep, nulSeparated, pathsIn } from "./checkout";
import { modesOf, type TreeListing } from "./list-tree";
import type { Placement } from "./workspace";

const MOST_PLACED = 20;

/** The path from the workspace's root, or null if it lies outside. */
export function pathInWorkspace(path: string): string | null {
  const absolute = posix.resolve(ROOT, path);
  return absolute.startsWith(`${ROOT}/`) ? absolute.slice(ROOT.length + 1) : null;
}

/** `source` is the file that holds the rule, as `git check-ignore` names it. */
function ignoredBecause(source: string, line: string, pattern: string): string | null {
  if (!pattern || pattern.startsWith("!")) return null;
  if (source.endsWith(".gitignore")) return `line ${line} of ${source} ignores it`;
  return source.endsWith("/litter") ? `${pattern} is taken for the output of tools` : "set-up wrote it";
}

/** What a snapshot would make of a file at `given`. Files that `claims` name are held whatever ignores them. */
export async function placeFile(
  sandbox: Sandbox,
  { listing, claims, given }: { listing: TreeListing; claims: readonly string[]; given: string },
): Promise<Placement> {
  const answer = String(await gitStep(sandbox, `place ${quote(posix.resolve(ROOT, given))}`));
  const [real = "", , , filter = "", , , encoding = "", source = "", line = "", pattern = ""] = answer.split("\0");
  const [meant, path] = [pathInWorkspace(given), pathInWorkspace(real)];
  const place = { linkedTo: null, problem: null, leftOut: null, encoding: null };
  if ((path ?? meant)?.split("/").some((part) => part.toLowerCase() === ".git"))
    return { ...place, problem: "is inside .git" };
  if (path === null)
    return { ...place, problem: meant && `is behind a symbolic link to ${real}, outside the repository` };
  return {
    linkedTo: path === meant ? null : path,
    problem: submoduleProblem(path, modesOf(listing.files)) ?? filterProblem(attributeValue(filter)),
    leftOut: namedClaims(claims).includes(path) ? null : ignoredBecause(source, line, pattern),
    encoding: attributeValue(encoding) && !/^utf-?8$/i.test(encoding) ? encoding : null,
  };
}

export async function findLeftOut(
  sandbox: Sandbox,
  { listing, claims, paths }: { listing: TreeListing; claims: readonly string[]; paths: string[] },
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const claimed = [...new Set(paths.flatMap((path) => pathInWorkspace(path) ?? []))].filter(claimMatcher(claims));
  const untracked = claimed.filter((path) => !modesOf(listing.files)(path));
  if (untracked.length === 0) return found;
  for (const given of pathsIn(await gitStep(sandbox, "files_among", nulSeparated(untracked))).slice(0, MOST_PLACED)) {
    const { leftOut } = await placeFile(sandbox, { listing, claims, given });
    if (leftOut) found.set(given, leftOut);
  }
  return found;
}

/**
 * Git silently leaves out files in a submodule's folder. Returns a function that names those that have been written,
 * changed or deleted from now on. Of a submodule that is missing it names one file, unless set-up has filled it.
 */
export async function watchSubmodules(sandbox: Sandbox, listing: TreeListing): Promise<() => Promise<string[]>> {
  if (!listing.hasSubmodules) return async () => [];
  const filesIn = async (folders: string[]): Promise<string[]> =>
    folders.length === 0 ? [] : pathsIn(await gitStep(sandbox, "first_files", nulSeparated(folders)));
  const readChanges = async (): Promise<string[]> => pathsIn(await gitStep(sandbox, "in_submodules submodule_changes"));
  const missing = (listing.external?.missing ?? [])
    .filter(({ isSubmodule }) => isSubmodule)
    .map(({ path }) => readablePath(path));
  const [filled, changes] = await Promise.all([filesIn(missing), readChanges()]);
  const empty = missing.filter((folder) => !filled.some((path) => path.startsWith(`${folder}/`)));
  const before = new Set(changes);
  return async () => {
    const written = (await readChanges()).filter((change) => !before.has(change));
    return [...written.map((change) => change.slice(change.indexOf(" ") + 1)), ...(await filesIn(empty))];
  };
}
