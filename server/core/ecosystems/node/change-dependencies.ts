import { posix } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { type ChangeSite, commandOf, lockfileOf, manifestsNamed, type PackageManager } from "../package-manager";
import { enclosingFolders } from "../paths";
import { readObject } from "../read-config";

const EXACT = /^\d+\.\d+\.\d+\S*$/;

/** `flags` let it change the root of a workspace. */
const MANAGERS = {
  npm: { add: "install", remove: "uninstall", dev: "--save-dev", exact: "--save-exact", flags: [] },
  pnpm: {
    add: "add",
    remove: "remove",
    dev: "--save-dev",
    exact: "--save-exact",
    flags: ["--config.ignore-workspace-root-check=true"],
  },
  yarn: { add: "add", remove: "remove", dev: "--dev", exact: "--exact", flags: [] },
  bun: { add: "add", remove: "remove", dev: "--dev", exact: "--exact", flags: [] },
};
type ManagerName = keyof typeof MANAGERS;
const NAMES = Object.keys(MANAGERS) as ManagerName[];
const SIGNS: Record<ManagerName, string[]> = {
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock"],
};

/** The nearest folder that names a manager decides. Where it names several, or none does, the set-up command decides. */
function managerOf({ path, manifests, has, setup }: ChangeSite): ManagerName {
  const called = NAMES.filter((name) => new RegExp(`\\b${name}\\b`).test(setup));
  for (const folder of enclosingFolders(path)) {
    const pinned = String(readObject(manifests.get(posix.join(folder, "package.json"))).packageManager).split("@")[0];
    const named = NAMES.filter((name) => name === pinned || SIGNS[name].some((sign) => has(posix.join(folder, sign))));
    if (named[0]) return named.findLast((name) => called.includes(name)) ?? named[0];
  }
  return called.at(-1) ?? "npm";
}

/** npm does nothing, and succeeds, in a member of a workspace that its lockfile does not list yet. */
async function isUnlistedMember(site: ChangeSite): Promise<boolean> {
  const lockfile = lockfileOf("package-lock.json", site.path, site);
  const member = lockfile && posix.relative(posix.dirname(lockfile), posix.dirname(site.path));
  return Boolean(lockfile && member && !(await site.read(lockfile)).includes(`${JSON.stringify(member)}:`));
}

export const nodeManager: PackageManager = {
  mainManifests: manifestsNamed("package.json"),
  async change({ add, remove, isDev }, site) {
    const name = managerOf(site);
    const manager = MANAGERS[name];
    if (name === "bun" && lockfileOf("bun.lockb", site.path, site))
      throw new MillwrightError(
        "invalid",
        "Bun's binary lockfile, bun.lockb, cannot be merged. The project needs a bun.lock.",
      );
    if (name === "npm" && (await isUnlistedMember(site))) await site.runSetup();
    const isOldYarn = name === "yarn" && /^1\./m.test(await site.run("yarn --version"));
    const flags = isOldYarn ? ["--ignore-workspace-root-check"] : manager.flags;
    if (remove.length > 0) await site.run(commandOf(name, manager.remove, flags, remove));

    // Packages that take the same options are resolved together, since they may be each other's peers.
    const batches = new Map<string, string[]>();
    for (const { name: wanted, version = "latest" } of add) {
      const known = site.declared(wanted);
      if (known.some((each) => each.version.startsWith("catalog:")))
        throw new MillwrightError(
          "invalid",
          `${wanted} has its version in a catalog. Edit that, and call install_dependencies.`,
        );
      const models = known.length > 0 ? known : site.declared().filter(({ isFromRegistry }) => isFromRegistry);
      const isPinned = models.length > 0 && models.every((each) => EXACT.test(each.version));
      const options = [
        ...(isDev && known.length === 0 ? [manager.dev] : []),
        ...(isPinned ? [manager.exact] : []),
      ].join(" ");
      batches.set(options, [...(batches.get(options) ?? []), `${wanted}@${version}`]);
    }
    for (const [options, specs] of batches) await site.run(`${commandOf(name, manager.add, flags, specs)} ${options}`);
  },
};
