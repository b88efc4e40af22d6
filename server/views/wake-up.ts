/** Lets a generator sleep until something calls `wake`, without missing a call made while it was busy. */
export function wakeUp(signal: AbortSignal | undefined): { wake: () => void; woken: () => Promise<boolean> } {
  let wake: () => void;
  let called: Promise<void>;
  const arm = (): void => {
    called = new Promise((resolve) => {
      wake = resolve;
    });
  };
  arm();
  signal?.addEventListener("abort", () => wake(), { once: true });
  return {
    wake: () => wake(),
    /** False once the signal has aborted. */
    async woken() {
      if (!signal?.aborted) await called;
      arm();
      return !signal?.aborted;
    },
  };
}
