import { describeError } from "../describe-error";
import { type Diagnosis, disk, git, home, model, node, postgres, sandbox } from "../doctor/checks";
import { withInterruption } from "../instance/interruption";
import { openDatabase } from "../instance/open-database";
import type { HeldPostgres } from "../instance/postgres/hold-postgres";

/** Prints the check's line, and says whether it passed. */
async function report(name: string, check: () => Promise<Diagnosis>): Promise<boolean> {
  const print = (mark: string, text: string): void => console.log(`${mark.padEnd(5)} ${name.padEnd(9)} ${text}`);
  try {
    const outcome = await check();
    if ("ok" in outcome) print("ok", outcome.ok);
    else print("warn", outcome.warning);
    return true;
  } catch (error) {
    print("FAIL", describeError(error));
    process.exitCode = 1;
    return false;
  }
}

export function doctor(): Promise<void> {
  return withInterruption(async () => {
    await report("Node", node);
    await report("git", git);
    if (!(await report("home", home))) return;
    await report("disk", disk);
    await report("sandbox", sandbox);
    let database: HeldPostgres | undefined;
    const reached = await report("Postgres", async () => {
      database = await openDatabase();
      return postgres();
    });
    if (reached) await report("model", model);
    await database?.release();
  });
}
