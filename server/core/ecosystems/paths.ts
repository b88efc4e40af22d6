import { posix } from "node:path";

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** `path` as seen from `folder`, or null if it lies outside. */
export function within(folder: string, path: string): string | null {
  if (folder === "") return path;
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : null;
}

export function inFolder(folder: string, path: string): string {
  return folder === "" ? path : `${folder}/${path}`;
}

export const SANDBOX_HOME = "/home/sandbox";

/** A file's name in any folder, or a pattern for its whole path. */
export type FilePattern = string | RegExp;

export function fileMatcher(patterns: FilePattern[]): (path: string) => boolean {
  const names = new Set(patterns);
  const expressions = patterns.filter((pattern) => pattern instanceof RegExp);
  return (path) => names.has(baseName(path)) || expressions.some((expression) => expression.test(path));
}

/** The folders that hold a path, nearest first, ending with ".". */
export function enclosingFolders(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === path ? [] : [folder, ...enclosingFolders(folder)];
}
