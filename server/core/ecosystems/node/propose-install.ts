import type { ProjectFolder } from "../ecosystem";
import type { NodePackage } from "./node-package";

/** A package manager, as proposed commands call it. */
export interface Manager {
  name: "npm" | "pnpm" | "yarn" | "bun";
  /** What stands before an installed program. */
  exec: string;
  /** Yarn from version 2, which runs no `pre` and `post` scripts and may have no node_modules. */
  isBerry: boolean;
}

const LOCKFILES: [Manager["name"], string[]][] = [
  ["pnpm", ["pnpm-lock.yaml", "pnpm-workspace.yaml"]],
  ["yarn", ["yarn.lock"]],
  ["npm", ["package-lock.json", "npm-shrinkwrap.json"]],
  ["bun", ["bun.lock", "bun.lockb"]],
];
/**
 * Without a lockfile, some tool for development may turn out to need a package from a git host, which set-up cannot
 * reach (npm then exits with 128). Read as optional, that tool is left out and the rest are installed.
 */
const WITHOUT_UNREACHABLE =
  "([ $? = 128 ] || exit; trap 'mv package.json.bak package.json' EXIT; sed -i.bak s/devDependencies/optionalDependencies/ package.json; npm install --no-package-lock --prefer-offline --legacy-peer-deps)";

/** `packageManager` decides, and else the lockfile. Of several, the one that CI installs from wins. */
export function managerOf({ paths, ciCommands }: ProjectFolder, { manifest, scripts }: NodePackage): Manager {
  const [pinned, version = ""] = String(manifest.packageManager ?? "").split("@");
  const locked = LOCKFILES.filter(([, files]) => files.some((file) => paths.includes(file))).map(([name]) => name);
  const installsInCi = (name: string): boolean =>
    ciCommands.some((command) => new RegExp(`^${name}( (ci|(clean-)?install|i))?( --(?!global)\\S+)*$`).test(command));
  const candidates = locked.length > 0 ? locked : (["npm", "pnpm", "yarn", "bun"] as const);
  const name =
    LOCKFILES.find(([each]) => each === pinned)?.[0] ??
    candidates.find(installsInCi) ??
    locked[0] ??
    (/^bun /.test(scripts.test ?? "") || paths.includes("bunfig.toml") ? "bun" : "npm");
  const isBerry = name === "yarn" && (pinned === "yarn" ? !version.startsWith("1.") : paths.includes(".yarnrc.yml"));
  const exec = { npm: "npx", pnpm: "pnpm exec", yarn: isBerry ? "yarn exec" : "npx", bun: "bunx" }[name];
  return { name, exec, isBerry };
}

export function installCommand(
  { paths, ciCommands, declaredCommands }: ProjectFolder,
  root: NodePackage,
  manager: Manager,
): string {
  const { name, isBerry } = manager;
  const isLocked = LOCKFILES.some(
    ([each, files]) => each === name && files.some((file) => !file.includes("workspace") && paths.includes(file)),
  );
  const installs = ciCommands.filter((command) => new RegExp(`^${name} (ci|(clean-)?install|i)\\b`).test(command));
  // CI may run the scripts that it needs afterwards, and declared gates may need any.
  const mayNeedScripts =
    declaredCommands !== null ||
    ciCommands.some((command) => /\b(rebuild|allow-scripts|postinstall|patch-package)\b/.test(command));
  // PhantomJS's installer cannot be told to skip its download.
  const skipsScripts =
    (!mayNeedScripts && installs.length > 0 && installs.every((command) => command.includes("--ignore-scripts"))) ||
    root.uses.some((dependency) => dependency.includes("phantomjs"));
  const flags = skipsScripts && !isBerry ? " --ignore-scripts" : "";
  if (isBerry) return isLocked ? "yarn install --immutable" : "yarn install --no-immutable";
  // Yarn refuses a Node that any dependency does not list, where the others only warn.
  if (name === "yarn") return `yarn install --ignore-engines${flags}`;
  if (name !== "npm") return `${name} install${isLocked ? " --frozen-lockfile" : ""}${flags}`;

  const install = `npm ${isLocked ? "ci" : "install"}${flags}`;
  if (root.uses.length === 0 && !root.manifest.workspaces) return install;
  const isTolerant = !isLocked && "devDependencies" in root.manifest && !("optionalDependencies" in root.manifest);
  return `(${[install, `${install} --legacy-peer-deps`, ...(isTolerant ? [WITHOUT_UNREACHABLE] : [])].join(" || ")})`;
}
