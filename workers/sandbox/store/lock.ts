import { lstatSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createLiveFolder, storeFolder } from "./folders";
import { isAlive, OWNER } from "./owner";

// A lock is a folder with one file, named after its owner. Renaming onto it succeeds only while it is missing or
// empty, and a dead owner's file is removed by its name, so two workers can never both take over.

export function isLocked(name: string): boolean {
  const lock = join(storeFolder("locks"), name);
  try {
    return readdirSync(lock).some((owner) => {
      if (isAlive(owner, lstatSync(join(lock, owner)).mtimeMs)) return true;
      rmSync(join(lock, owner), { force: true });
      return false;
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
    throw error;
  }
}

/** Returns the function that unlocks, or null if the lock is held. */
export function tryLock(name: string): (() => void) | null {
  if (isLocked(name)) return null;
  const lock = join(storeFolder("locks"), name);
  const draft = createLiveFolder();
  const remove = (folder: string): void => {
    rmSync(join(folder, OWNER), { force: true });
    try {
      rmdirSync(folder);
    } catch {
      // Another worker has the lock already.
    }
  };
  try {
    writeFileSync(join(draft, OWNER), "");
    renameSync(draft, lock);
    return () => remove(lock);
  } catch (error) {
    remove(draft);
    if (["ENOTEMPTY", "EEXIST"].includes((error as NodeJS.ErrnoException).code ?? "")) return null;
    throw error;
  }
}
