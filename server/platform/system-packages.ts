import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The first with `merge-tree --write-tree` and `cat-file -z`. */
export const OLDEST_GIT = "2.38";
/** The first with `--disable-userns`. */
export const OLDEST_BUBBLEWRAP = "0.8";

export const MICROMAMBA_GUIDE = "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html";
const OWN_TOOLS = "$HOME/millwright-tools";

const MANAGERS = [
  { program: "apt-get", steps: ["apt-get update", "apt-get install -y"], postgres: "postgresql" },
  { program: "dnf", steps: ["dnf install -y"], postgres: "postgresql-server" },
  { program: "zypper", steps: ["zypper install -y"], postgres: "postgresql-server" },
  { program: "pacman", steps: ["pacman -S --needed --noconfirm"], postgres: "postgresql" },
  { program: "apk", steps: ["apk add"], postgres: "postgresql" },
  { program: "brew", steps: ["brew install"], postgres: "postgresql@17" },
] as const;

export function isOnPath(program: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/** What goes before a command that needs root. */
export function sudo(): string {
  return process.getuid?.() === 0 ? "" : "sudo ";
}

/** The shell command that installs these packages on this system. `postgres` stands for its server, by whatever name. */
export function installCommand(wanted: string[]): string {
  const manager = MANAGERS.find(({ program }) => isOnPath(program)) ?? MANAGERS[0];
  const asRoot = manager.program === "brew" ? "" : sudo();
  const packages = wanted.map((name) => (name === "postgres" ? manager.postgres : name));
  return `${manager.steps.map((step) => asRoot + step).join(" && ")} ${packages.join(" ")}`;
}

/** The version of a program on the PATH, if it is there. */
export function versionOf(program: string): string | undefined {
  return spawnSync(program, ["--version"], { encoding: "utf8", timeout: 10_000 }).stdout?.match(/\d+(\.\d+)+/)?.[0];
}

export function isOlder(version: string, oldest: string): boolean {
  return version.localeCompare(oldest, "en", { numeric: true }) < 0;
}

/** The system's own package is the old one, so installing that again would not help. One command mends both programs. */
export function getNewerTools(): string {
  const packages = process.platform === "linux" ? "git bubblewrap" : "git";
  const command = `micromamba create -y -p "${OWN_TOOLS}" -c conda-forge ${packages} && export PATH="${OWN_TOOLS}/bin:$PATH"`;
  const first = isOnPath("micromamba") ? "" : `Install micromamba, as ${MICROMAMBA_GUIDE} says. `;
  return `${first}Get a newer one with \`${command}\`, and always start Millwright with that PATH.`;
}

/** What is wrong with the git on the PATH, and the mend. Null if it serves. */
export function gitProblem(version = versionOf("git")): string | null {
  if (!version) return `git is not installed. Run \`${installCommand(["git"])}\`.`;
  return isOlder(version, OLDEST_GIT) ? `git ${version} is older than ${OLDEST_GIT}. ${getNewerTools()}` : null;
}
