import { join } from "node:path";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { homeDir } from "@/server/platform/paths";
import { openRepository } from "@/workers/git/open-repository";
import { EMPTY_TREE } from "@/workers/git/repository";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";

/** For an agent that works outside any project. */
export async function emptyWorkspaceOptions(): Promise<WorkspaceOptions> {
  // An origin only names the bare copy; it is never fetched.
  const repository = await openRepository({ origin: join(homeDir(), "empty") });
  const commit = await repository.commit({ tree: EMPTY_TREE, parents: [], message: "Empty", at: 0 });
  return { repository, commit, settings: repoSettingsSchema.parse({}), access: "write", dependencies: false };
}
