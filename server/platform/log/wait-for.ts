import { watchStream } from "./watch";

/**
 * Asks `check` now and whenever the stream changes, until it answers. `everyMs` is for conditions that the mere
 * passing of time can meet.
 */
export async function waitFor<T>(
  options: { stream: string | null; signal?: AbortSignal; everyMs?: number },
  check: () => Promise<T | undefined>,
): Promise<T> {
  let wake = (): void => {};
  const onChange = (): void => wake();
  const stop = await watchStream(options.stream, onChange);
  const timer = options.everyMs ? setInterval(onChange, options.everyMs) : undefined;
  options.signal?.addEventListener("abort", onChange);
  try {
    for (;;) {
      options.signal?.throwIfAborted();
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const answer = await check();
      if (answer !== undefined) return answer;
      await changed;
    }
  } finally {
    stop();
    clearInterval(timer);
    options.signal?.removeEventListener("abort", onChange);
  }
}
