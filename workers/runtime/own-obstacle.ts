import { logger } from "@/server/platform/logger";
import { keyStanding, wrongKeyError } from "@/server/platform/secrets/check-key";
import { diskFullError, isDiskFull } from "@/workers/sandbox/store/disk-room";

let hasWrongKey = false;

/** A key can turn wrong while the worker runs: by a rotation elsewhere, or when the first secret is stored. */
export async function noteKey(): Promise<void> {
  const isWrong = (await keyStanding()) === "wrong";
  if (isWrong && !hasWrongKey) logger.error(`This worker takes no more work. ${wrongKeyError().message}`);
  hasWrongKey = isWrong;
}

/** What keeps this worker from any work, whatever the project. */
export function ownObstacle(): string | null {
  if (hasWrongKey) return `It waits for a worker with the key. ${wrongKeyError().message}`;
  return isDiskFull() ? `It waits for a worker with room. ${diskFullError().message}` : null;
}
