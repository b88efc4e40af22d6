import { claimMatcher, foldersAbove, isFolderDocument, isGlob, normaliseClaim } from "@/server/core/claims/claims";

const CONTRIBUTING = /^((\.github|\.gitea|\.forgejo|docs)\/)?CONTRIBUTING(\.(md|rst|txt|adoc))?$/i;
/** Claude Code's way to include the other document of the same folder. */
const INCLUDE = /^[ \t]*@(\.\/)?(AGENTS|CLAUDE)\.md[ \t]*$/gim;

/** The root is "". */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** The governance documents below the root: outer folders first, and in one folder by precedence. */
export function folderDocuments(files: readonly string[]): string[] {
  const depth = (path: string): number => foldersAbove(path).length;
  return files
    .filter(isFolderDocument)
    .sort((a, b) => depth(a) - depth(b) || a.toLowerCase().localeCompare(b.toLowerCase(), "en"));
}

export function contributingGuides(files: readonly string[]): string[] {
  return files.filter((file) => CONTRIBUTING.test(file));
}

/** Those of the documents that count for any of these files or folders. */
export function documentsOver(paths: readonly string[], documents: readonly string[]): string[] {
  const folders = new Set(paths.flatMap((path) => foldersAbove(`${path}/`)));
  return documents.filter((document) => folders.has(folderOf(document)));
}

/** Where claims may lead: the files that they cover, and the path that each starts with, which may not exist yet. */
export function placesClaimed(claims: readonly string[], files: readonly string[]): string[] {
  const starts = claims
    .map(normaliseClaim)
    .map((claim) => (isGlob(claim) ? folderOf(claim.replace(/[*?{].*/s, "")) : claim));
  return [...starts, ...files.filter(claimMatcher(claims))];
}

/** Drops each document that adds nothing to an earlier one in its folder or above it. */
export function withoutRepeats<Document extends { name: string; text: string }>(documents: Document[]): Document[] {
  const seen = new Set<string>();
  return documents.filter(({ name, text }) => {
    const words = text.replace(/\r\n?/g, "\n").replace(INCLUDE, "").trim();
    const isRepeat = ["", ...foldersAbove(name)].some((folder) => seen.has(`${folder}\0${words}`));
    seen.add(`${folderOf(name)}\0${words}`);
    return words !== "" && !isRepeat;
  });
}
