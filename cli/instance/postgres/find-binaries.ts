import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { installCommand } from "../system-packages";

const OLDEST_MAJOR = 14;

/** Debian, the PostgreSQL project's RPMs and Homebrew keep each version in a folder of its own, off the PATH. */
const VERSIONED_PARENTS = ["/usr/lib/postgresql", "/usr", "/opt/homebrew/opt", "/usr/local/opt"];

function candidates(): string[] {
  const versioned = VERSIONED_PARENTS.filter(existsSync).flatMap((parent) =>
    readdirSync(parent)
      .filter((name) => /^(pgsql-|postgresql@)?\d+$/.test(name))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => join(parent, name, "bin")),
  );
  return [...(process.env.PATH ?? "").split(delimiter), ...versioned]
    .filter((folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")))
    .map((folder) => dirname(realpathSync(join(folder, "postgres"))));
}

function majorOf(folder: string): number {
  return Number(execFileSync(join(folder, "postgres"), ["--version"], { encoding: "utf8" }).match(/\d+/)?.[0]);
}

/** The folder of the system's Postgres programs: of the given major version, or else of any that is new enough. */
export function findBinaries(major?: number): string {
  const found = candidates().find((folder) => (major ? majorOf(folder) === major : majorOf(folder) >= OLDEST_MAJOR));
  if (found) return found;
  throw new MillwrightError(
    "unavailable",
    major
      ? `The private database was made by Postgres ${major}, which is not installed. Install that version again.`
      : `Postgres ${OLDEST_MAJOR} or later is not installed. Run \`${installCommand(["postgres"])}\`, or set DATABASE_URL.`,
  );
}
