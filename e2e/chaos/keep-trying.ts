import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 100;

/** Asks until there is an answer. Whatever is asked may be down, so a failure is no answer. */
export async function keepTrying<T>(
  signal: AbortSignal,
  ask: () => Promise<T | undefined | false> | T | undefined | false,
): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    const answer = await (async () => ask())().catch(() => undefined);
    if (answer !== undefined && answer !== false) return answer;
    await sleep(POLL_MS);
  }
}
