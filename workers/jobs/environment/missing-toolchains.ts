import type { RepoSettings } from "@/server/core/repo-settings";
import { event, type RunEvent } from "@/server/core/run/events";
import type { Repository } from "@/workers/git/repository";
import { listTree } from "@/workers/sandbox/list-tree";
import { readRecipe } from "@/workers/sandbox/read-recipe";
import { readWantedVersions } from "@/workers/sandbox/read-wishes";

/** Blocks a brief whose base pins a toolchain that the sandbox lacks. It installs nothing, so every run can afford it. */
export async function blockOnMissingToolchains(base: {
  repository: Repository;
  commit: string;
  settings: RepoSettings;
}): Promise<RunEvent[]> {
  const wanted = await readWantedVersions(await listTree(base.repository, base.commit), base.settings.env);
  if (Object.keys(wanted).length === 0) return [];
  const text = (await readRecipe({ ...base, access: "read-only" })).missingToolchains.join(" ");
  return text ? [event("readiness.checked", { verdict: "blocked", text, output: "", waitsFor: [] })] : [];
}
