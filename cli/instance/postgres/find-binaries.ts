import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { installCommand } from "@/server/platform/system-packages";

const OLDEST_MAJOR = 14;

/** Debian, the PostgreSQL project's RPMs and Homebrew keep each version in a folder of its own, off the PATH. */
const VERSIONED_PARENTS = ["/usr/lib/postgresql", "/usr", "/opt/homebrew/opt", "/usr/local/opt"];

function foldersWith(programs: string[]): string[] {
  const versioned = VERSIONED_PARENTS.filter(existsSync).flatMap((parent) =>
    readdirSync(parent)
      .filter((name) => /^(pgsql-|postgresql@)?\d+$/.test(name))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => join(parent, name, "bin")),
  );
  return [...versioned, ...(process.env.PATH ?? "").split(delimiter)].filter((folder) =>
    programs.every((program) => existsSync(join(folder, program))),
  );
}

function majorOf(program: string): number {
  return Number(execFileSync(program, ["--version"], { encoding: "utf8" }).match(/\d+/)?.[0]);
}

/** The folder of the system's Postgres server: of the given major version, or else of any that is new enough. */
export function findBinaries(major?: number): string {
  const found = foldersWith(["initdb", "postgres"]).find((folder) => {
    const version = majorOf(join(folder, "postgres"));
    return major ? version === major : version >= OLDEST_MAJOR;
  });
  if (found) return found;
  throw new MillwrightError(
    "unavailable",
    major
      ? `The private database was made by Postgres ${major}, which is not installed. Install that version again.`
      : `Postgres ${OLDEST_MAJOR} or later is not installed. Run \`${installCommand(["postgres"])}\`, or set DATABASE_URL.`,
  );
}

/** The path of a client program that can serve this major version: its own, or else the nearest later one. */
export function findClient(program: string, major: number): string {
  const [nearest] = foldersWith([program])
    .map((folder) => join(folder, program))
    .filter((path) => majorOf(path) >= major)
    .sort((a, b) => majorOf(a) - majorOf(b));
  if (nearest) return nearest;
  throw new MillwrightError(
    "unavailable",
    `This needs ${program} of Postgres ${major}. Install its client programs (on Debian, postgresql-client-${major}).`,
  );
}
