import { isDeepStrictEqual } from "node:util";
import type { NextRequest } from "next/server";
import { ACCESS_CHANNEL } from "@/server/platform/auth/access-changes";
import { authenticate } from "@/server/platform/auth/authenticate";
import { listen } from "@/server/platform/db/listen";
import type { Context } from "./context";

/** For a login or token that runs out, which nothing announces. */
const RECHECK_MS = 5 * 60_000;

const open = new Set<AbortController>();
for (const signal of ["SIGTERM", "SIGINT"] as const) {
  // The server waits for its open responses before it exits.
  process.once(signal, () => {
    for (const stream of open) stream.abort();
  });
}

/** Aborts `stream` on shutdown, and as soon as its caller is no longer the one that it was opened for. */
export async function guardStream(request: NextRequest, context: Context, stream: AbortController): Promise<void> {
  const recheck = async (): Promise<void> => {
    const now = await authenticate(request).catch(() => null);
    if (!isDeepStrictEqual(now, context)) stream.abort();
  };
  const unlisten = await listen({ channel: ACCESS_CHANNEL, onNotify: recheck, onReconnect: recheck });
  const timer = setInterval(recheck, RECHECK_MS).unref();
  const release = (): void => {
    open.delete(stream);
    clearInterval(timer);
    unlisten();
  };
  open.add(stream);
  if (stream.signal.aborted) return release();
  stream.signal.addEventListener("abort", release);
  // A change may have come before the listener did.
  await recheck();
}
