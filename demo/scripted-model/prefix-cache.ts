import { createHash } from "node:crypto";
import { tokensIn } from "./count-tokens";

export interface Prefix {
  hash: string;
  tokens: number;
}

/** For each part of a prompt, what stands for it and all before it. `scope`, such as the model, costs no tokens. */
export function prefixesOf(scope: unknown, parts: unknown[]): Prefix[] {
  const running = createHash("sha1").update(JSON.stringify(scope));
  let tokens = 0;
  return parts.map((part) => {
    const json = JSON.stringify(part ?? null);
    tokens += tokensIn(part, json);
    return { hash: running.update(json).copy().digest("base64"), tokens: Math.floor(tokens) };
  });
}

interface AutomaticRules {
  now(): number;
  lifetimeMs: number;
  minimumTokens: number;
  /** A hit is rounded down to a multiple of this. */
  stepTokens?: number;
}

/** A cache that needs no marks. It gives the tokens of the longest start that it has seen, and keeps this prompt. */
export function automaticCache(rules: AutomaticRules): (scope: unknown, parts: unknown[]) => number {
  const { now, lifetimeMs, minimumTokens, stepTokens = 1 } = rules;
  const expiries = new Map<string, number>();
  return (scope, parts) => {
    const prefixes = prefixesOf(scope, parts);
    const time = now();
    const tokens = prefixes.findLast(({ hash }) => (expiries.get(hash) ?? 0) > time)?.tokens ?? 0;
    for (const { hash } of prefixes) expiries.set(hash, time + lifetimeMs);
    return tokens < minimumTokens ? 0 : tokens - (tokens % stepTokens);
  };
}
