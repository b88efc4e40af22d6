import type { AnyRouter } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import type { NextRequest } from "next/server";
import { authenticate } from "@/server/platform/auth/authenticate";
import { refusePost } from "@/server/platform/auth/refuse-post";
import { logger } from "@/server/platform/logger";
import type { Context } from "./context";
import { explainError } from "./explain-error";
import { watchStream } from "./watch-stream";

const MAX_BODY_BYTES = 16_000_000;

/** Ends `body` without tRPC's closing message, so that the client reconnects, and is checked again. */
function cutOnAbort(body: ReadableStream<Uint8Array>, stream: AbortController): ReadableStream<Uint8Array> {
  const cut = new TransformStream<Uint8Array, Uint8Array>({
    start(controller) {
      if (stream.signal.aborted) controller.terminate();
      stream.signal.addEventListener("abort", () => controller.terminate());
    },
  });
  const end = (): void => stream.abort();
  body.pipeTo(cut.writable).then(end, end);
  return cut.readable;
}

export async function serveTrpc({ request, router }: { request: NextRequest; router: AnyRouter }): Promise<Response> {
  const refusal = refusePost({ request, maxBytes: MAX_BODY_BYTES });
  if (refusal) return refusal;
  const stream = new AbortController();
  request.signal.addEventListener("abort", () => stream.abort());
  let context: Context = { caller: null };
  const { method, headers, body } = request;
  const response = await fetchRequestHandler({
    endpoint: "/api/trpc",
    router,
    req: new Request(request.url, { method, headers, body, signal: stream.signal, duplex: "half" } as RequestInit),
    allowMethodOverride: true,
    maxBatchSize: 50,
    async createContext() {
      context = await authenticate(request);
      return context;
    },
    onError({ error, path }) {
      if (explainError(error).code !== "INTERNAL_SERVER_ERROR" || stream.signal.aborted) return;
      logger.error({ err: error.cause ?? error, path }, "A request failed");
    },
  });
  if (!response.body || response.headers.get("content-type") !== "text/event-stream") {
    response.headers.set("Cache-Control", "no-store");
    return response;
  }
  await watchStream({ request, context, stream }).catch(() => stream.abort());
  // A connection kept alive after its stream would hold up a shutdown.
  response.headers.set("Connection", "close");
  return new Response(cutOnAbort(response.body, stream), response);
}
