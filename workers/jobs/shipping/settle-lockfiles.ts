import { type LockfileSides, lostChanges, startingPoints } from "@/server/core/ecosystems/merge-lockfile";
import type { Repository, Sides } from "@/workers/git/repository";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { regenerateLockfiles } from "@/workers/sandbox/setup/regenerate-lockfiles";

/** Empty for a file that the commit or tree lacks. */
export async function readLockfile(repository: Repository, commit: string, path: string): Promise<string> {
  return (await repository.readTexts(commit, [path])).get(path) ?? "";
}

export async function readSides(repository: Repository, sides: Sides, path: string): Promise<LockfileSides> {
  const read = (commit: string): Promise<string> => readLockfile(repository, commit, path);
  const [base, standing, incoming] = await Promise.all([read(sides.base), read(sides.standing), read(sides.incoming)]);
  return { path, base, standing, incoming };
}

/**
 * Has the package manager write each lockfile that both sides changed, from one starting point after another, until it
 * shows both sides' changes. Those for which none does are `conflicts`, and the commit then holds the best start.
 */
export async function settleLockfiles(
  context: JobContext,
  options: { commit: string; lockfiles: Sides & { paths: string[] }; regenerate: boolean },
): Promise<{ commit: string; conflicts: string[] }> {
  const { repository, settings } = context;
  const { commit, lockfiles } = options;
  const { paths } = lockfiles;
  const files = await Promise.all(
    paths.map(async (path) => {
      const sides = await readSides(repository, lockfiles, path);
      return { path, sides, starts: startingPoints(sides, await readLockfile(repository, commit, path)) };
    }),
  );
  const withStarts = (): Promise<string> =>
    repository.amend(
      commit,
      new Map(files.map(({ path, sides, starts }) => [path, Buffer.from(starts[0] ?? sides.standing)])),
    );

  const best = await withStarts();
  let unsettled = files;
  while (options.regenerate && files.every(({ starts }) => starts.length > 0)) {
    const start = await withStarts();
    // A project that installs nothing has no package manager to ask, so its lockfiles are only checked.
    const result = settings.setup
      ? await regenerateLockfiles({ ...context.workspaceOptions(start), lockfiles: paths })
      : { tree: await repository.treeOf(start) };
    unsettled = files;
    if ("tree" in result) {
      const texts = await Promise.all(paths.map((path) => readLockfile(repository, result.tree, path)));
      unsettled = files.filter(({ sides }, index) => lostChanges(sides, texts[index] ?? "")?.length !== 0);
      if (unsettled.length === 0)
        return {
          commit: await repository.amend(commit, await repository.readFiles(result.tree, paths)),
          conflicts: [],
        };
    }
    for (const { starts } of unsettled) starts.shift();
  }
  return { commit: best, conflicts: unsettled.map(({ path }) => path) };
}
