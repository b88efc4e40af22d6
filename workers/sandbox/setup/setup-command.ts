import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { DeferredBuild, SetupProject } from "@/server/core/ecosystems/ecosystem";
import { plainCommands } from "@/server/core/shell/read-shell";
import { readJson, readText, type TreeListing } from "@/workers/sandbox/workspace/list-tree";

export const INSTALL_HOOKS = ECOSYSTEMS.flatMap(({ setup }) => setup.installHooks ?? []);
export const VIRTUAL_ENVIRONMENTS = ECOSYSTEMS.flatMap(({ setup }) => setup.virtualEnvironment ?? []);
const INSTALL_COMMANDS = [
  /^(cd|echo|exit|export|mkdir|set|trap|true|\[)( .*)?$/,
  ...ECOSYSTEMS.flatMap(({ setup }) => setup.installCommands),
];

/** Whether the command does nothing but call package managers, whose ways with a project's files are known. */
export function onlyInstalls(command: string): boolean {
  return plainCommands(command)?.every((step) => INSTALL_COMMANDS.some((pattern) => pattern.test(step))) ?? false;
}

/** The same command, but free to bring lockfiles up to date with the manifests. */
export function unfrozen(command: string): string {
  const replacements = ECOSYSTEMS.flatMap(({ setup }) => setup.unfreeze);
  return replacements.reduce((text, [frozen, free]) => text.replace(frozen, free), command);
}

export function setupProject(listing: TreeListing, command: string): SetupProject {
  return {
    command,
    calls: (program) => new RegExp(`(^|[\\s;&|(/])(${program})($|[\\s;&|)])`).test(command),
    onlyInstalls: () => onlyInstalls(command),
    manifests: listing.manifests,
    has: (path) => listing.files.has(path),
    readText: (path) => readText(listing, path),
    readJson: (path) => readJson(listing, path),
  };
}

/** The builds that `setup` would start. */
export async function deferredBuilds(listing: TreeListing, setup: string): Promise<DeferredBuild[]> {
  const project = setupProject(listing, setup);
  return (await Promise.all(INSTALL_HOOKS.map(({ deferBuilds }) => deferBuilds(project)))).flat();
}
