import { watchStream } from "./watch";

/** Calls `wake` whenever there may be news, until the function that it gives is called. */
export type Watch = (wake: () => void) => Promise<() => unknown>;

/** Yields once the watches have begun, and again after any wake, even one that came while the loop was busy. */
export async function* whenWoken(signal: AbortSignal | undefined, ...watches: Watch[]): AsyncGenerator<void> {
  let resume = (): void => {};
  const wake = (): void => resume();
  const stops: (() => unknown)[] = [];
  signal?.addEventListener("abort", wake);
  try {
    for (const watch of watches) stops.push(await watch(wake));
    while (!signal?.aborted) {
      const woken = new Promise<void>((resolve) => {
        resume = resolve;
      });
      yield;
      await woken;
    }
  } finally {
    signal?.removeEventListener("abort", wake);
    await Promise.all(stops.map((stop) => stop()));
  }
}

/**
 * Asks `check` now and whenever the stream changes, until it answers. `everyMs` is for conditions that the mere
 * passing of time can meet. `watch` names another cause to ask, in place of a stream.
 */
export async function waitFor<T>(
  options: { stream?: string | null; watch?: Watch; signal?: AbortSignal; everyMs?: number },
  check: () => Promise<T | undefined>,
): Promise<T> {
  const { stream = null, watch = (wake) => watchStream(stream, wake), signal, everyMs } = options;
  const watchClock: Watch = async (wake) => {
    const timer = everyMs ? setInterval(wake, everyMs) : undefined;
    return () => clearInterval(timer);
  };
  for await (const _ of whenWoken(signal, watch, watchClock)) {
    const answer = await check();
    if (answer !== undefined) return answer;
  }
  throw signal?.reason;
}
