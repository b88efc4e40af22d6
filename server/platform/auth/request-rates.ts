import { LRUCache } from "lru-cache";
import { untilClosed } from "@/server/platform/db/close-database";
import type { Caller } from "@/server/platform/trpc/context";

const WINDOW_MS = 60_000;
/** A minute's worth. A busy dashboard tab makes a few hundred calls. */
export const RATES = { caller: 12_000, stranger: 1_200, webhook: 1_200 };
export const MAX_STREAMS = 500;

function tooMany(message: string, seconds: number): Response {
  return new Response(message, { status: 429, headers: { "Retry-After": String(seconds) } });
}

interface Counts {
  windows: LRUCache<string, { count: number; endsAt: number }>;
  streams: Map<string, number>;
}

/** In each web process's memory, so that counting costs no query. */
function counts(): Counts {
  return untilClosed("request-rates", () => ({ windows: new LRUCache({ max: 50_000 }), streams: new Map() }));
}

/** The last entry is the one that the nearest proxy wrote. */
export function addressOf(headers: Headers): string {
  return headers.get("x-forwarded-for")?.split(",").at(-1)?.trim().slice(0, 64) ?? "";
}

/** A token is counted apart from its owner, so that a runaway script does not lock them out of the dashboard. */
function keyOf({ actor, credential }: Caller): string {
  return credential.kind === "token" ? credential.id : actor.id;
}

function spend(rate: keyof typeof RATES, key: string, calls: number): Response | null {
  const { windows } = counts();
  const now = Date.now();
  const kept = windows.get(`${rate} ${key}`);
  const window = kept && kept.endsAt > now ? kept : { count: 0, endsAt: now + WINDOW_MS };
  window.count += calls;
  windows.set(`${rate} ${key}`, window);
  if (window.count <= RATES[rate]) return null;
  const seconds = Math.ceil((window.endsAt - now) / 1000);
  const limit = RATES[rate].toLocaleString("en-US");
  return tooMany(`That is over ${limit} requests a minute. Wait ${seconds} s.`, seconds);
}

/** Counts calls of the API against whoever makes them, and refuses those past the rate. */
export function spendCalls(options: { request: Request; caller: Caller | null; calls?: number }): Response | null {
  const { request, caller, calls = 1 } = options;
  return caller ? spend("caller", keyOf(caller), calls) : spend("stranger", addressOf(request.headers), calls);
}

/** By address, so that a stranger cannot use up the forge's share. */
export function spendWebhook(request: Request): Response | null {
  return spend("webhook", addressOf(request.headers), 1);
}

/** Counts a live stream until `ended`, or refuses it. */
export function holdStream({ caller, ended }: { caller: Caller; ended: AbortSignal }): Response | null {
  const { streams } = counts();
  const key = keyOf(caller);
  const open = streams.get(key) ?? 0;
  if (open >= MAX_STREAMS) return tooMany(`You have ${MAX_STREAMS} live streams open. Close some.`, 10);
  if (ended.aborted) return null;
  streams.set(key, open + 1);
  ended.addEventListener("abort", () => {
    const left = (streams.get(key) ?? 1) - 1;
    if (left > 0) streams.set(key, left);
    else streams.delete(key);
  });
  return null;
}
