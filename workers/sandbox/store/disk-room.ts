import { statfsSync } from "node:fs";
import { MillwrightError } from "@/server/core/errors";
import { homeDir } from "@/server/platform/paths";
import { storeFolder } from "./folders";

/** A disk counts as full this early so that it is seen, even if whatever filled it soon clears up. */
const MIN_FREE_MB = 100;
const MIN_FREE_FILES = 1_000;

let timesSeenFull = 0;

export function isDiskFull(): boolean {
  const { bavail, bsize, files, ffree } = statfsSync(storeFolder("live"));
  const isFull = bavail * bsize < MIN_FREE_MB * 2 ** 20 || (files > 0 && ffree < MIN_FREE_FILES);
  if (isFull) timesSeenFull += 1;
  return isFull;
}

export function diskFullError(): MillwrightError {
  return new MillwrightError(
    "unavailable",
    `The disk of ${homeDir()} is full: it needs ${MIN_FREE_MB} MB and ${MIN_FREE_FILES} inodes free. Make room on it.`,
  );
}

/**
 * On a full disk any command may fail, or write half a file and succeed, so nothing made meanwhile can be trusted.
 * The result throws if the disk has been seen full since this call.
 */
export function watchDisk(): () => void {
  const before = timesSeenFull;
  return () => {
    if (isDiskFull() || timesSeenFull > before) throw diskFullError();
  };
}
