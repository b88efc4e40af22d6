import { isLockfile, isManifest } from "@/server/core/manifests";
import { gitStep } from "../checkout";
import type { Recipe } from "../read-recipe";
import type { Sandbox } from "../sandbox";
import type { ExecResult } from "../workspace";
import { unfrozen } from "./read-command";
import { runSetup } from "./run-setup";

/** Runs `setup` again in a workspace. Of what it writes, only manifests and lockfiles reach a snapshot. */
export async function installDependencies(sandbox: Sandbox, recipe: Recipe): Promise<ExecResult> {
  const { setup } = recipe.options.settings;
  if (!setup) {
    const output = "This project has no `setup` command, so there is nothing to install dependencies with.";
    return { exitCode: 1, output, stoppedBy: null };
  }
  const untracked = async (): Promise<string[]> => String(await gitStep(sandbox, "untracked")).split("\0");
  const before = new Set(await untracked());
  const env = { YARN_ENABLE_IMMUTABLE_INSTALLS: "false" };
  const result = await runSetup({ sandbox, recipe, listing: recipe.listing, command: unfrozen(setup), env });
  const written = (await untracked()).filter((path) => !before.has(path) && !isLockfile(path) && !isManifest(path));
  await gitStep(sandbox, "exclude", written.map((path) => `${path}\0`).join(""));
  return result;
}
