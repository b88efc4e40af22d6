import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where the private database, the caches and the secret key live. */
export function homeDir(): string {
  return resolve(process.env.MILLWRIGHT_HOME || join(homedir(), ".millwright"));
}

/** Where new projects' repositories are made, unless a person names another folder. */
export function projectsDir(): string {
  return join(homeDir(), "projects");
}

/** The folder that holds `agents/` and `prisma/`. The launcher names it, as bundled code cannot find it. */
export function packageRoot(): string {
  return process.env.MILLWRIGHT_PACKAGE_ROOT ?? process.cwd();
}

/** A file that ships with Millwright, by its path from the package's root. */
export function readPackageFile(...path: string[]): string {
  return readFileSync(join(packageRoot(), ...path), "utf8");
}
