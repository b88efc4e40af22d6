import { setTimeout as sleep } from "node:timers/promises";
import { watchStream } from "@/server/platform/log/watch";
import { wakeUp } from "./wake-up";

const PAUSE_MS = 1_000;

/** Tells a list to read itself again: once on connecting, and then at most once a second. It carries no data. */
export async function* streamChanges(signal: AbortSignal | undefined): AsyncGenerator<null> {
  const { wake, woken } = wakeUp(signal);
  const stop = await watchStream(null, wake);
  try {
    do {
      yield null;
      await sleep(PAUSE_MS);
    } while (await woken());
  } finally {
    await stop();
  }
}
