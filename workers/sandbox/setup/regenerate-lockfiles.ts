import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { failureText } from "./dependency-layer";

/** The commit's tree with `lockfiles` brought up to date with its manifests, and nothing else changed. */
export async function regenerateLockfiles(
  options: Omit<WorkspaceOptions, "access"> & { lockfiles: string[] },
): Promise<{ tree: string } | { failure: string }> {
  const { repository, commit, lockfiles } = options;
  const workspace = await openWorkspace({ ...options, access: "write", dependencies: false });
  try {
    const result = await workspace.installDependencies();
    if (result.exitCode !== 0) return { failure: failureText(result) };
    const tree = await workspace.snapshot();
    const from = await repository.commit({ tree, parents: [commit], message: "Install dependencies", at: 0 });
    return { tree: await repository.treeOf(await repository.withFiles({ commit, from, paths: lockfiles })) };
  } finally {
    await workspace.close();
  }
}
