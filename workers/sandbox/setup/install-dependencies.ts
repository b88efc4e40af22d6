import { isLockfile, isManifest } from "@/server/core/manifests";
import { namedClaims } from "@/server/core/plan/uncommittable";
import { gitStep, nulSeparated, pathsIn } from "../checkout";
import { quote } from "../guest-script";
import { modesOf } from "../list-tree";
import type { Recipe } from "../read-recipe";
import type { Sandbox } from "../sandbox";
import type { ExecResult } from "../workspace";
import { unfrozen } from "./read-command";
import { runSetup } from "./run-setup";

/** Runs `setup` again in a workspace. Of what it writes, only manifests, lockfiles and files claimed by name reach a snapshot. */
export async function installDependencies(sandbox: Sandbox, recipe: Recipe): Promise<ExecResult> {
  const { setup } = recipe.options.settings;
  if (!setup) {
    const output = "This project has no `setup` command, so there is nothing to install dependencies with.";
    return { exitCode: 1, output, stoppedBy: null };
  }
  const listChanged = async (): Promise<string[]> => pathsIn(await gitStep(sandbox, "untracked --modified"));
  const before = new Set([...(await listChanged()), ...namedClaims(recipe.options.claims ?? [])]);
  const env = { YARN_ENABLE_IMMUTABLE_INSTALLS: "false" };
  const result = await runSetup({ sandbox, recipe, listing: recipe.listing, command: unfrozen(setup), env });
  const written = (await listChanged()).filter((path) => !before.has(path) && !isLockfile(path) && !isManifest(path));
  const tracked = written.filter(modesOf(recipe.listing.files));
  const remember = tracked.length > 0 ? `; remember_changes ${tracked.map(quote).join(" ")}` : "";
  await gitStep(sandbox, `exclude${remember}`, nulSeparated(written));
  return result;
}
