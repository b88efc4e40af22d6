import { mkdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MillwrightError } from "@/server/core/errors";

const RENEW_MS = 2_000;
const ABANDONED_MS = 20_000;
const RETRY_MS = 25;

async function acquire(lock: string): Promise<void> {
  for (;;) {
    try {
      return await mkdir(lock);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST")
        throw new MillwrightError(
          "unavailable",
          `Could not create ${lock}. Check that Millwright's user may write there.`,
        );
    }
    const held = await stat(lock).catch(() => null);
    if (held && held.mtimeMs < Date.now() - ABANDONED_MS) await rm(lock, { recursive: true, force: true });
    else await sleep(RETRY_MS);
  }
}

/**
 * Runs `work` while no other worker or process does so for this repository. The lock is in git's common folder, which
 * every linked worktree and every path to the repository shares. One that a dead process left lapses by itself.
 */
export async function takeTurns<T>(commonDir: string, work: () => Promise<T>): Promise<T> {
  const lock = join(commonDir, "millwright-merge.lock");
  await acquire(lock);
  const renewal = setInterval(() => utimes(lock, new Date(), new Date()).catch(() => undefined), RENEW_MS);
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    await rm(lock, { recursive: true, force: true });
  }
}
