import { prefixesOf } from "./prefix-cache";
import type { CacheCounts } from "./provider-server";

export interface CachePart {
  /** Without its mark, since moving a mark changes nothing that is cached. */
  value: unknown;
  /** Set where the part is marked. */
  ttl?: "5m" | "1h";
}

const LIFETIME_MS = { "5m": 300_000, "1h": 3_600_000 };
const LOOK_BACK_PARTS = 20;

/**
 * A cache that writes only at marks, and looks a short way back from each for an earlier write. A read renews it.
 * Source: https://platform.claude.com/docs/en/build-with-claude/prompt-caching
 */
export function markedCache(
  now: () => number,
): (scope: unknown, parts: CachePart[], minimumTokens: number) => CacheCounts {
  const entries = new Map<string, { usedAt: number; lifetimeMs: number }>();
  return (scope, parts, minimumTokens) => {
    if (!parts.some(({ ttl }) => ttl)) return {};
    const time = now();
    const prefixes = prefixesOf(
      scope,
      parts.map(({ value }) => value),
    );
    const marks = prefixes.flatMap((prefix, index) => {
      const ttl = parts[index]?.ttl;
      return ttl && prefix.tokens >= minimumTokens ? [{ ...prefix, index, ttl }] : [];
    });
    const live = (hash: string): { usedAt: number } | undefined => {
      const entry = entries.get(hash);
      return entry && time < entry.usedAt + entry.lifetimeMs ? entry : undefined;
    };
    const hit = prefixes.findLast(
      ({ hash }, at) => marks.some(({ index }) => at <= index && at > index - LOOK_BACK_PARTS) && live(hash),
    );
    if (hit) Object.assign(live(hit.hash) ?? {}, { usedAt: time });
    for (const { hash, ttl } of marks) {
      entries.set(hash, { lifetimeMs: LIFETIME_MS[ttl], ...live(hash), usedAt: time });
    }
    const cacheReadTokens = hit?.tokens ?? 0;
    const writtenUpTo = (mark?: { tokens: number }): number => Math.max(0, (mark?.tokens ?? 0) - cacheReadTokens);
    return {
      cacheReadTokens,
      cacheWriteTokens: writtenUpTo(marks.at(-1)),
      hourCacheWriteTokens: writtenUpTo(marks.findLast(({ ttl }) => ttl === "1h")),
    };
  };
}
