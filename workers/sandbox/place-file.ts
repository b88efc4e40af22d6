import { posix } from "node:path";
import { filterProblem, namedClaims, submoduleProblem } from "@/server/core/plan/uncommittable";
import { attributeValue } from "@/workers/git/read-attributes";
import { gitStep } from "./checkout";
import { ROOT } from "./drivers/driver";
import { quote } from "./guest-script";
import { type Listing, modesOf } from "./list-tree";
import type { Sandbox } from "./sandbox";
import type { Placement } from "./workspace";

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
  { listing, claims, given }: { listing: Listing; claims: readonly string[]; given: string },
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
