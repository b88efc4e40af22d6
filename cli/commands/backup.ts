import { existsSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { homeDir } from "@/server/platform/paths";
import { keyPath } from "@/server/platform/secrets/key";
import { withHomeRepositories } from "../backup/home-repositories";
import { runClient } from "../backup/run-client";
import { hasDatabase } from "../instance/check-home";
import { withInterruption } from "../instance/interruption";
import { reachDatabase, withDatabase } from "../instance/open-database";

/** Takes the database as it is, without migrating it, so that a backup before an upgrade is of the old version. */
export async function backup(file: string): Promise<void> {
  const path = resolve(file);
  if (existsSync(path)) throw new MillwrightError("conflict", `${path} already exists. Name a new file.`);
  if (!hasDatabase())
    throw new MillwrightError(
      "not-found",
      `There is no database in ${homeDir()}. Set MILLWRIGHT_HOME or DATABASE_URL.`,
    );
  const draft = `${path}.${process.pid}.partial`;
  await writeFile(draft, "", { mode: 0o600 }).catch((error) => {
    throw new MillwrightError(
      "invalid",
      `Cannot write ${path} (${messageOf(error)}). Name a file in a writable folder.`,
    );
  });
  await withInterruption(async () => {
    // The queue only wakes workers; they find their work again from the log. Unlogged data is preview traffic.
    const args = ["--format=custom", "--exclude-schema=bullmq", "--no-unlogged-table-data", `--file=${draft}`];
    const dump = (): Promise<string> =>
      runClient({ program: "pg_dump", args, connect: true, failure: "The backup failed" });
    await withDatabase(reachDatabase(), () => withHomeRepositories(dump));
    await rename(draft, path);
  }).finally(() => rm(draft, { force: true }));
  const key = process.env.MILLWRIGHT_SECRET_KEY ? "MILLWRIGHT_SECRET_KEY" : keyPath();
  console.log(`Wrote ${path}. The secrets in it open only with ${key}: keep a copy of that, in another place.`);
}
