import { lstat, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { parseOrigin } from "@/server/core/settings/origin";
import { homeDir } from "@/server/platform/paths";
import { resolveOrigin } from "@/workers/git/resolve-origin";
import { runGit } from "@/workers/git/run-git";

const CACHES = ["repositories", "sandboxes"];

/** A folder as a project's origin would name it. */
export function resolveFolder(text: string): string {
  if (parseOrigin(text).kind === "url")
    throw new MillwrightError("invalid", "A new repository is made in a folder, not at a URL. Give a path.");
  return resolveOrigin(text).origin;
}

function taken(folder: string): MillwrightError {
  return new MillwrightError("conflict", `${folder} already exists. Choose another name or folder.`);
}

export async function requireFree(folder: string): Promise<void> {
  const cache = CACHES.map((name) => join(homeDir(), name)).find((path) => `${folder}/`.startsWith(`${path}/`));
  if (cache)
    throw new MillwrightError("invalid", `${cache} is a cache, which Millwright empties. Choose another folder.`);
  if (await lstat(folder).catch(() => null)) throw taken(folder);
}

function explain(error: NodeJS.ErrnoException, folder: string): Error {
  if (!error.syscall) return error;
  if (error.syscall === "rename" && ["ENOTEMPTY", "EEXIST", "ENOTDIR"].includes(error.code ?? "")) return taken(folder);
  const fix = `Check that ${dirname(folder)} is a folder that exists, and that this user may write in it.`;
  return new MillwrightError("invalid", `${folder} could not be made (${error.code}). ${fix}`);
}

/** A repository with one commit on `main`. It is made beside its folder and then renamed, so it is whole or absent. */
export async function makeRepository({ folder, files }: { folder: string; files: Map<string, string> }): Promise<void> {
  await requireFree(folder);
  const cwd = join(dirname(folder), `.millwright-new-${crypto.randomUUID()}`);
  try {
    await mkdir(cwd);
    for (const [path, text] of files) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await writeFile(join(cwd, path), text);
    }
    await runGit({ cwd, args: ["init", "--quiet", "--initial-branch=main"] });
    await runGit({ cwd, args: ["add", "--all", "--force"] });
    await runGit({ cwd, args: ["commit", "--quiet", "--message", "Start the project"] });
    // This fails on whatever has appeared there since, unless that is an empty folder.
    await rename(cwd, folder);
  } catch (error) {
    await rm(cwd, { recursive: true }).catch(() => undefined);
    throw explain(error as NodeJS.ErrnoException, folder);
  }
}
