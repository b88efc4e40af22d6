interface Held {
  value: unknown;
  dispose(): unknown;
}

// On globalThis, because the web app's bundles each hold their own copy of this module.
const scope = globalThis as { millwrightUntilClosed?: Map<string, Held> };
scope.millwrightUntilClosed ??= new Map();
const held = scope.millwrightUntilClosed;

/** One value per process, made on first use and dropped by `closeDatabase`. */
export function untilClosed<T>(name: string, create: () => T, dispose?: (value: T) => unknown): T {
  if (!held.has(name)) {
    const value = create();
    held.set(name, { value, dispose: () => dispose?.(value) });
  }
  return held.get(name)?.value as T;
}

/** Ends this process's connections. Newest first, since later values are built on earlier ones. */
export async function closeDatabase(): Promise<void> {
  for (const [name, { dispose }] of [...held].reverse()) {
    held.delete(name);
    await dispose();
  }
}
