import { type LockfileSides, lostChanges, startingPoints } from "@/server/core/ecosystems/merge-lockfile";
import type { Composed, Repository, Sides } from "@/workers/git/repository";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";

export interface Composition extends Pick<Composed, "commit" | "conflict"> {
  relocked: boolean;
}

/** Empty for a file that the commit or tree lacks. */
export async function readLockfile(repository: Repository, commit: string, path: string): Promise<string> {
  return (await repository.readTexts(commit, [path])).get(path) ?? "";
}

/** A lockfile on each side of a merge, and as `commit` has merged it. */
export async function readMerge(
  repository: Repository,
  sides: Sides,
  { commit, path }: { commit: string; path: string },
): Promise<{ sides: LockfileSides; merged: string }> {
  const read = (from: string): Promise<string> => readLockfile(repository, from, path);
  const [base, standing, incoming] = await Promise.all([read(sides.base), read(sides.standing), read(sides.incoming)]);
  return { sides: { path, base, standing, incoming }, merged: await read(commit) };
}

/** The lockfiles, brought up to date with the commit's manifests. Null if the package manager fails. */
export async function regenerateLockfiles(
  options: WorkspaceOptions,
  paths: string[],
): Promise<Map<string, Buffer> | null> {
  const workspace = await openWorkspace({ ...options, dependencies: false });
  try {
    const { exitCode } = await workspace.installDependencies();
    return exitCode === 0 ? await options.repository.readFiles(await workspace.snapshot(), paths) : null;
  } finally {
    await workspace.close();
  }
}

/**
 * Has the package manager write each lockfile that both sides changed, from one starting point after another, until it
 * shows both sides' changes. Those for which none does join the conflict, and the commit then holds the best start.
 */
export async function settleLockfiles(
  context: JobContext,
  { commit, conflict, lockfiles }: Composed,
  key: string,
): Promise<Composition> {
  if (!lockfiles) return { commit, relocked: false, conflict };
  const { repository, settings } = context;
  const { paths } = lockfiles;
  const files = await Promise.all(
    paths.map(async (path) => {
      const { sides, merged } = await readMerge(repository, lockfiles, { commit, path });
      return { path, sides, starts: startingPoints(sides, merged) };
    }),
  );
  const withStarts = (): Promise<string> =>
    repository.amend(
      commit,
      new Map(files.map(({ path, sides, starts }) => [path, Buffer.from(starts[0] ?? sides.standing)])),
    );

  const best = await withStarts();
  let unsettled = files;
  while (!conflict && files.every(({ starts }) => starts.length > 0)) {
    const start = await withStarts();
    // A project that installs nothing has no package manager to ask, so its lockfiles are only checked.
    const written = settings.setup
      ? await regenerateLockfiles(context.workspaceOptions(start), paths)
      : await repository.readFiles(start, paths);
    unsettled = files.filter(
      ({ path, sides }) => !written || lostChanges(sides, new TextDecoder().decode(written.get(path)))?.length !== 0,
    );
    if (written && unsettled.length === 0)
      return { commit: await repository.amend(commit, written), relocked: true, conflict: null };
    for (const { starts } of unsettled) starts.shift();
  }
  const conflicts = [...(conflict?.files ?? []), ...unsettled.map(({ path }) => path)];
  return { commit: best, relocked: true, conflict: { key, files: conflicts } };
}
