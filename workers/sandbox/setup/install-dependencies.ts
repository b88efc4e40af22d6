import { namedClaims } from "@/server/core/claims/uncommittable";
import { toolEnv } from "@/server/core/ecosystems";
import { isManifestOrLockfile } from "@/server/core/ecosystems/manifests";
import { quote } from "@/workers/sandbox/process/guest-script";
import { gitStep, nulSeparated, pathsIn } from "@/workers/sandbox/workspace/checkout";
import { modesOf } from "@/workers/sandbox/workspace/list-tree";
import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import type { Sandbox } from "../sandbox";
import { runSetup } from "./run-setup";
import { unfrozen } from "./setup-command";
import type { WorkspaceSpec } from "./workspace-spec";

/** Runs `setup` again in a workspace. Of what it writes, only manifests, lockfiles and files claimed by name reach a snapshot. */
export async function installDependencies(sandbox: Sandbox, spec: WorkspaceSpec): Promise<ExecResult> {
  const { setup } = spec.options.settings;
  if (!setup) {
    const output = "This project has no `setup` command, so there is nothing to install dependencies with.";
    return { exitCode: 1, output, stoppedBy: null };
  }
  const listChanged = async (): Promise<string[]> => pathsIn(await gitStep(sandbox, "untracked --modified"));
  const before = new Set([...(await listChanged()), ...namedClaims(spec.options.claims ?? [])]);
  const env = toolEnv("relocking");
  const result = await runSetup({ sandbox, spec, listing: spec.listing, command: unfrozen(setup), env });
  const written = (await listChanged()).filter((path) => !before.has(path) && !isManifestOrLockfile(path));
  const tracked = written.filter(modesOf(spec.listing.files));
  const remember = tracked.length > 0 ? `; remember_changes ${tracked.map(quote).join(" ")}` : "";
  await gitStep(sandbox, `exclude${remember}`, nulSeparated(written));
  return result;
}
