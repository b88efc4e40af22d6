import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export type Prerequisite = "git" | "postgres" | "bubblewrap" | "perl" | "chromium";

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

/** The shell command that installs these on this system. */
export function installCommand(wanted: Prerequisite[]): string {
  const manager = MANAGERS.find(({ program }) => isOnPath(program)) ?? MANAGERS[0];
  const sudo = process.getuid?.() === 0 || manager.program === "brew" ? "" : "sudo ";
  const packages = wanted.map((name) => (name === "postgres" ? manager.postgres : name));
  return `${manager.steps.map((step) => sudo + step).join(" && ")} ${packages.join(" ")}`;
}
