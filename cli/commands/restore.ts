import { statSync } from "node:fs";
import { resolve } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { upgradeDatabase } from "@/server/platform/projections/upgrade-database";
import { keyPath } from "@/server/platform/secrets/key";
import { resealSecrets } from "@/server/platform/secrets/reseal-secrets";
import { checkRestore } from "../backup/check-restore";
import { restoreHomeRepositories } from "../backup/home-repositories";
import { runClient } from "../backup/run-client";
import { withInterruption } from "../instance/interruption";
import { reachDatabase, withDatabase } from "../instance/open-database";
import { hasStandingWorker } from "../instance/standing-worker";

export async function restore(file: string): Promise<void> {
  const path = resolve(file);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw new MillwrightError("not-found", `There is no file ${path}. Name one that \`millwright backup\` wrote.`);
  }
  const unreadable = await withInterruption(() =>
    withDatabase(reachDatabase(), async () => {
      if (await hasStandingWorker()) throw new MillwrightError("conflict", "This instance is running. Stop it first.");
      await checkRestore(path);
      const args = ["--single-transaction", "--clean", "--if-exists", "--no-owner", "--no-privileges", path];
      await runClient({ program: "pg_restore", args, connect: true, failure: "Nothing was restored" });
      for (const note of await restoreHomeRepositories()) console.log(note);
      await upgradeDatabase();
      return await resealSecrets();
    }),
  );
  console.log(`Restored ${path}. \`millwright start\` carries on the unfinished runs.`);
  if (unreadable.length > 0) {
    console.error(
      `This instance's key does not open ${unreadable.join(", ")}. Copy the old secret-key file to ${keyPath()}, ` +
        "or set MILLWRIGHT_SECRET_KEY to it, or enter them again in Settings.",
    );
  }
}
