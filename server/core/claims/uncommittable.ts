import { foldersAbove, isGlob, normaliseClaim } from "./claims";

export const SUBMODULE_MODE = "160000";
export const LINK_MODE = "120000";

/** These only take a notebook's outputs away, so a file that they have not seen is still a sound one. */
const NOTEBOOK_FILTER = /nb-?(strip|clean)|notebook|ipynb|jupyter/i;

/** The mode of the file, link or submodule at a path of the repository. A folder has none. */
type ModeAt = (path: string) => string | undefined;

/** Like the other problems here, it ends a sentence that starts with the path. */
export function submoduleProblem(path: string, modeAt: ModeAt): string | null {
  const submodule = foldersAbove(path).find((folder) => modeAt(folder) === SUBMODULE_MODE);
  return submodule ? `is in the submodule ${submodule}, whose files belong to another repository` : null;
}

/** No filter runs in a sandbox, so the commit would hold a broken pointer, or plain text in place of encrypted. */
export function filterProblem(filter: string | undefined): string | null {
  if (!filter || NOTEBOOK_FILTER.test(filter)) return null;
  const keeper = filter === "lfs" ? "Git LFS" : `the git filter "${filter}"`;
  return `is stored through ${keeper}, which Millwright cannot run`;
}

export function isLfsPointer(bytes: Buffer): boolean {
  return (
    bytes.length < 1024 &&
    /^version https:\/\/git-lfs\S+\n(.*\n)*oid sha256:[0-9a-f]{64}\nsize \d+\n$/.test(String(bytes))
  );
}

/** The claims that may name a file: those that are not globs. */
export function namedClaims(claims: readonly string[]): string[] {
  return claims.map(normaliseClaim).filter((claim) => !isGlob(claim) && claim !== ".");
}

/** The claims under which no change could be committed, a sentence each. */
export function uncommittableClaims(
  issues: readonly { key: string; claims: readonly string[] }[],
  { modeAt, filterAt }: { modeAt: ModeAt; filterAt: (path: string) => string | undefined },
): string[] {
  const named = new Set(issues.flatMap(({ claims }) => namedClaims(claims)));
  const changesAttributes = [...named].some((claim) => claim.endsWith(".gitattributes"));
  return issues.flatMap(({ key, claims }) => {
    // A filtered file that exists can be deleted or moved, and a link that is claimed can give way to a folder.
    const mayMove = namedClaims(claims).some((claim) => filterAt(claim) && modeAt(claim));
    return claims.map(normaliseClaim).flatMap((claim) => {
      const link = foldersAbove(claim).find((folder) => modeAt(folder) === LINK_MODE && !named.has(folder));
      const problem =
        submoduleProblem(claim, modeAt) ??
        (link ? `is behind the symbolic link ${link}; claim the real path` : null) ??
        (mayMove || changesAttributes ? null : filterProblem(filterAt(claim)));
      return problem ? [`Issue "${key}": the claim "${claim}" cannot be committed: it ${problem}.`] : [];
    });
  });
}
