import { untilClosed } from "./close-database";

interface KeptReads {
  /** Runs `read` unless its result is kept under `key`. A failure is not kept. */
  get<T>(key: string, read: () => Promise<T>): Promise<T>;
  forget(): void;
}

/**
 * Keeps what this process has read from the database until it changes. `watch` is started before the first read, and
 * calls `forget` on every change.
 */
export function keptUntilChanged(name: string, watch: (forget: () => void) => Promise<unknown>): KeptReads {
  const state = (): { watching?: Promise<unknown>; values: Map<string, Promise<unknown>> } =>
    untilClosed(name, () => ({ values: new Map() }));
  const forget = (): void => state().values.clear();
  return {
    forget,
    get<T>(key: string, read: () => Promise<T>): Promise<T> {
      const current = state();
      current.watching ??= watch(forget).catch((error) => {
        current.watching = undefined;
        throw error;
      });
      if (!current.values.has(key)) {
        const value = current.watching.then(read);
        current.values.set(key, value);
        value.catch(() => current.values.delete(key));
      }
      return current.values.get(key) as Promise<T>;
    },
  };
}
