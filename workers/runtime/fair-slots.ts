interface Claimant {
  project: string;
  run: string;
  priority: number;
  signal: AbortSignal;
}

export type InSlot = <T>(claimant: Claimant, task: () => Promise<T>) => Promise<T>;

/** Slots shared in turn between projects, then between a project's runs; within a run, by priority. */
export function fairSlots(size: number): InSlot {
  const waiting = new Set<Claimant & { start(): void }>();
  const servedAt = new Map<string, number>();
  let free = size;
  let turn = 0;

  const compare = (a: Claimant, b: Claimant): number => {
    const by = (part: "project" | "run"): number => (servedAt.get(a[part]) ?? 0) - (servedAt.get(b[part]) ?? 0);
    return by("project") || by("run") || b.priority - a.priority;
  };

  function serve(): void {
    for (; free > 0 && waiting.size > 0; free--) {
      const next = [...waiting].reduce((best, each) => (compare(each, best) < 0 ? each : best));
      waiting.delete(next);
      servedAt.set(next.project, ++turn).set(next.run, turn);
      next.start();
    }
    if (free === size) servedAt.clear();
  }

  return async (claimant, task) => {
    const { signal } = claimant;
    signal.throwIfAborted();
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => void (waiting.delete(waiter) && reject(signal.reason));
      const start = (): void => resolve(signal.removeEventListener("abort", leave));
      const waiter = { ...claimant, start };
      signal.addEventListener("abort", leave);
      waiting.add(waiter);
      serve();
    });
    try {
      return await task();
    } finally {
      free += 1;
      serve();
    }
  };
}
