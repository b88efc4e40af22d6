import { watchStream } from "./watch";

/**
 * Asks `check` now and whenever the stream changes, until it answers. `everyMs` is for conditions that the mere
 * passing of time can meet. `watch` names another cause to ask, in place of a stream.
 */
export async function waitFor<T>(
  options: {
    stream?: string | null;
    watch?: (wake: () => void) => Promise<() => void>;
    signal?: AbortSignal;
    everyMs?: number;
  },
  check: () => Promise<T | undefined>,
): Promise<T> {
  let wake = (): void => {};
  const onChange = (): void => wake();
  const stop = await (options.watch?.(onChange) ?? watchStream(options.stream ?? null, onChange));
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
