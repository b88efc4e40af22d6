import { event, type RunEvent } from "@/server/core/run/events";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Repository } from "@/workers/git/repository";
import { readToolchainPins } from "@/workers/sandbox/setup/read-toolchain-pins";
import { readWorkspaceSpec } from "@/workers/sandbox/setup/workspace-spec";
import { listTree } from "@/workers/sandbox/workspace/list-tree";

/** Blocks a brief whose base pins a toolchain that the sandbox lacks. It installs nothing, so every run can afford it. */
export async function blockOnMissingToolchains(base: {
  repository: Repository;
  commit: string;
  settings: RepoSettings;
}): Promise<RunEvent[]> {
  const wanted = await readToolchainPins(await listTree(base.repository, base.commit), base.settings.env);
  if (Object.keys(wanted).length === 0) return [];
  const text = (await readWorkspaceSpec({ ...base, access: "read-only" })).missingToolchains.join(" ");
  return text ? [event("readiness.checked", { verdict: "blocked", text, output: "", waitsFor: [] })] : [];
}
