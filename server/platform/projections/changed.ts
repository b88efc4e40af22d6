/** The values that are new or have changed. Evolving a state keeps the identity of all that it leaves alone. */
export function changed<T>(before: Record<string, T> | undefined, after: Record<string, T>): T[] {
  if (before === after) return [];
  return Object.keys(after).flatMap((key) => (before?.[key] === after[key] ? [] : [after[key] as T]));
}

export function dateOf(at: number | null | undefined): Date | null {
  return at === null || at === undefined ? null : new Date(at);
}
