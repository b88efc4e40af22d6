import { prefixesOf } from "../prefix-cache";
import type { CacheCounts, ModelCall } from "../provider-server";
import { keptPrefixes } from "./kept-prefixes";
import { isRecent } from "./openai-rules";

const MINUTE = 60_000;
const MINIMUM_TOKENS = 1_024;
const BLOCK_TOKENS = 128;
const MAX_BREAKPOINTS = 4;
const LIFETIMES: Record<string, number> = {
  in_memory: 5 * MINUTE,
  "30m": 30 * MINUTE,
  "12h": 12 * 60 * MINUTE,
  "24h": 24 * 60 * MINUTE,
};

interface CacheFields {
  prompt_cache_key?: string;
  prompt_cache_retention?: string;
  prompt_cache_options?: { mode?: string; ttl?: string };
}

export type OpenAiCache = (call: ModelCall, parts: unknown[]) => CacheCounts;

/** A mark counts as if at the end of its message, and is no part of the prompt. */
function withoutMarks(part: unknown): { part: unknown; isMarked: boolean } {
  const json = JSON.stringify(part ?? null);
  if (!json.includes('"prompt_cache_breakpoint":')) return { part, isMarked: false };
  return {
    part: JSON.parse(json, (key, value) => (key === "prompt_cache_breakpoint" ? undefined : value)),
    isMarked: true,
  };
}

/**
 * Recent models keep a prompt only at breakpoints, by default one at its end, and count what they write. Earlier ones
 * keep every block. `prompt_cache_key` steers a request to a machine, so another key is taken to be another cache.
 * Sources: openai 3.77 (PyPI), types/responses/response_create_params.py, and
 * https://learn.microsoft.com/en-us/azure/foundry/openai/how-to/prompt-caching.
 */
export function openAiCache(now: () => number, usualRetention: "in_memory" | "24h"): OpenAiCache {
  const kept = keptPrefixes(now);
  return ({ body, model }, markedParts) => {
    const {
      prompt_cache_key: key,
      prompt_cache_retention: retention,
      prompt_cache_options: options,
    } = body as CacheFields;
    const parts = markedParts.map(withoutMarks);
    const prefixes = prefixesOf(
      [model.name, key],
      parts.map(({ part }) => part),
    );
    const isLongEnough = ({ tokens }: { tokens: number }): boolean => tokens >= MINIMUM_TOKENS;
    if (!isRecent(model)) {
      const tokens = kept.longest(prefixes)?.tokens ?? 0;
      kept.keep(prefixes.filter(isLongEnough), LIFETIMES[retention ?? usualRetention] ?? 0);
      return { cacheReadTokens: tokens - (tokens % BLOCK_TOKENS) };
    }
    const isImplicit = options?.mode !== "explicit";
    const breakpoints = prefixes
      .filter((_, index) => parts[index]?.isMarked || (isImplicit && index === parts.length - 1))
      .filter(isLongEnough);
    const read = kept.longest(isImplicit ? prefixes : breakpoints);
    kept.keep([read, ...breakpoints.slice(-MAX_BREAKPOINTS)], LIFETIMES[options?.ttl ?? "30m"] ?? 0);
    const cacheReadTokens = read?.tokens ?? 0;
    return { cacheReadTokens, cacheWriteTokens: (breakpoints.at(-1)?.tokens ?? 0) - cacheReadTokens };
  };
}
