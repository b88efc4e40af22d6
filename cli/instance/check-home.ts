import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { homeDir } from "@/server/platform/paths";

/** Creates the home if need be, and throws unless this user can write in it. */
export function checkHome(): void {
  try {
    mkdirSync(homeDir(), { recursive: true, mode: 0o700 });
    accessSync(homeDir(), constants.W_OK | constants.X_OK);
  } catch (error) {
    throw new MillwrightError(
      "unavailable",
      `Cannot write in ${homeDir()} (${messageOf(error)}). Set MILLWRIGHT_HOME to a folder that this user owns.`,
    );
  }
}

/** Whether a database is named, or the home has one already. Reaching for a missing one would create it. */
export function hasDatabase(): boolean {
  return Boolean(process.env.DATABASE_URL) || existsSync(join(homeDir(), "postgres", "data", "PG_VERSION"));
}
