import { chmod, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { checkIds } from "./check-names";
import type { BareCopy } from "./remote";
import type { HistoryPart, Tag } from "./repository";
import { gitText, runGit } from "./run-git";

/** Commits that are at most this far apart mostly share their older history's pack. */
const STRIDE = 256;

/** Reads what `git ls-remote` and `git show-ref --dereference` print. */
export function parseTags(listing: string): Tag[] {
  const tags = new Map<string, Tag>();
  for (const [, id = "", name = ""] of listing.matchAll(/^([0-9a-f]{40})\srefs\/tags\/([^\s^]+)(?:\^\{\})?$/gm))
    tags.set(name, { name, id: tags.get(name)?.id ?? id, commit: id });
  return [...tags.values()];
}

/** An ancestor that stays the same while a branch gains a few commits. Null for a short history. */
export async function findMilestone(gitDir: string, commit: string): Promise<string | null> {
  checkIds(commit);
  const count = Number(await gitText({ gitDir, args: ["rev-list", "--first-parent", "--count", commit] }));
  return count < STRIDE ? null : gitText({ gitDir, args: ["rev-parse", `${commit}~${count % STRIDE}`] });
}

async function missingAmong(gitDir: string, ids: string[]): Promise<Set<string>> {
  const input = ids.map((id) => `${id}\n`).join("");
  return new Set((await gitText({ gitDir, args: ["cat-file", "--batch-check"], input })).match(/^\w+(?= missing$)/gm));
}

/** The tags of the commit's own history, with the annotated ones fetched. */
async function tagsWithin({ gitDir, remote }: BareCopy, commit: string, tags: Tag[]): Promise<Tag[]> {
  if (tags.length === 0) return [];
  const history = new Set((await gitText({ gitDir, args: ["rev-list", commit] })).split("\n"));
  const within = tags.filter((tag) => history.has(tag.commit));
  const ids = within.map(({ id }) => id);
  const wanted = await missingAmong(gitDir, ids);
  if (wanted.size === 0) return within;
  // A tag whose message cannot be had, as after it was deleted, still names its commit.
  await remote.download(gitDir, ...wanted).catch(() => undefined);
  const missing = await missingAmong(gitDir, ids);
  return within.map((tag) => (missing.has(tag.id) ? { ...tag, id: tag.commit } : tag));
}

/**
 * Makes `folder` an object store with only what the commit and its tags reach, and writes `packed-refs` and `shallow`
 * beside the pack. The bare copy itself is never shown to a sandbox, since it holds every attempt of every run.
 */
export async function packHistory(copy: BareCopy, { commit, since, tags, folder }: HistoryPart): Promise<void> {
  const { gitDir } = copy;
  checkIds(commit, ...(since ? [since] : []));
  const within = await tagsWithin(copy, commit, tags);
  await mkdir(join(folder, "pack"), { recursive: true });
  await runGit({
    gitDir,
    args: ["pack-objects", "--quiet", "--revs", "--delta-base-offset", join(folder, "pack", "pack")],
    input: [commit, ...within.map(({ id }) => id), ...(since ? [`^${since}`] : []), ""].join("\n"),
    // Git writes its drafts in its own object store, which may be on another file system.
    env: { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, "objects")) },
  });
  await writeFile(join(folder, "packed-refs"), within.map(({ id, name }) => `${id} refs/tags/${name}\n`).join(""));
  await writeFile(join(folder, "shallow"), await readFile(join(gitDir, "shallow")).catch(() => ""));
  // A sandbox may run as another user, who must be able to read these whatever the umask.
  for (const name of ["", ...(await readdir(folder, { recursive: true }))]) await chmod(join(folder, name), 0o755);
}
