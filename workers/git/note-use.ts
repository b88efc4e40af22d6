import { statSync, utimesSync } from "node:fs";
import { join } from "node:path";

const madeAt = new Map<string, number>();

/** Null if there is no such copy. */
export function lastUse(gitDir: string): number | null {
  return statSync(join(gitDir, "HEAD"), { throwIfNoEntry: false })?.mtimeMs ?? null;
}

/** Keeps a bare copy from being dropped. True if it was dropped or made again since this process last used it. */
export function noteUse(gitDir: string): boolean {
  const earlier = madeAt.get(gitDir);
  try {
    utimesSync(join(gitDir, "HEAD"), new Date(), new Date());
    madeAt.set(gitDir, statSync(join(gitDir, "config")).mtimeMs);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    madeAt.delete(gitDir);
  }
  return earlier !== undefined && earlier !== madeAt.get(gitDir);
}
