import { SUBMODULE_MODE } from "@/server/core/claims/uncommittable";
import { readablePath } from "@/workers/git/read-trees";
import type { Sandbox } from "@/workers/sandbox/sandbox";
import { gitStep, nulSeparated, pathsIn } from "./checkout";
import type { TreeListing } from "./list-tree";

/**
 * Git silently leaves out files in a submodule's folder. Returns a function that names one such file for each submodule
 * that is empty now. A submodule that set-up has filled is not watched.
 */
export async function watchSubmodules(sandbox: Sandbox, { files }: TreeListing): Promise<() => Promise<string[]>> {
  const filesIn = async (folders: string[]): Promise<string[]> =>
    folders.length === 0 ? [] : pathsIn(await gitStep(sandbox, "first_files", nulSeparated(folders)));
  const submodules: string[] = [];
  for (const [path, entry] of files) if (entry.startsWith(SUBMODULE_MODE)) submodules.push(readablePath(path));
  const filled = await filesIn(submodules);
  const empty = submodules.filter((folder) => !filled.some((path) => path.startsWith(`${folder}/`)));
  return () => filesIn(empty);
}
