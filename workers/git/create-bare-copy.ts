import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { runGit } from "./run-git";

/**
 * Makes a bare repository unless it exists. It is made and filled under another name and renamed into place, so that of
 * several processes one wins and none sees half a repository.
 */
export async function createBareCopy(gitDir: string, fill?: (draft: string) => Promise<void>): Promise<undefined> {
  if (existsSync(gitDir)) return;
  await mkdir(dirname(gitDir), { recursive: true });
  const draft = await mkdtemp(`${gitDir}-`);
  try {
    const env = { GIT_DEFAULT_REF_FORMAT: "files", GIT_DEFAULT_HASH: "sha1" };
    await runGit({ args: ["init", "--quiet", "--bare", "--template=", draft], env });
    await runGit({ gitDir: draft, args: ["hash-object", "-w", "-t", "tree", "--stdin"] });
    await fill?.(draft);
    await rename(draft, gitDir);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(gitDir)) throw error;
  }
}
