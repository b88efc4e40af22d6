import { posix } from "node:path";

/** The folders that hold a path, nearest first, ending with ".". */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}
