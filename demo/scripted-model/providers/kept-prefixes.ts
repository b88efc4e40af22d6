import type { Prefix } from "../prefix-cache";

export interface KeptPrefixes {
  /** The longest of these that is still kept. */
  longest(prefixes: Prefix[]): Prefix | undefined;
  keep(prefixes: (Prefix | undefined)[], lifetimeMs: number): void;
}

/** The memory of a cache that keeps only some of a prompt's prefixes, or keeps each for its own time. */
export function keptPrefixes(now: () => number): KeptPrefixes {
  const expiries = new Map<string, number>();
  return {
    longest: (prefixes) => prefixes.findLast(({ hash }) => (expiries.get(hash) ?? 0) > now()),
    keep(prefixes, lifetimeMs) {
      for (const prefix of prefixes) if (prefix) expiries.set(prefix.hash, now() + lifetimeMs);
    },
  };
}
