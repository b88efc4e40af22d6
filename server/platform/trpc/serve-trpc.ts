import type { AnyRouter, TRPC_ERROR_CODE_KEY } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import type { NextRequest } from "next/server";
import { MillwrightError } from "@/server/core/errors";
import { authenticate } from "@/server/platform/auth/authenticate";
import { refusePost } from "@/server/platform/auth/refuse-post";
import { holdStream, spendCalls } from "@/server/platform/auth/request-rates";
import { logger } from "@/server/platform/logger";
import type { Context } from "./context";
import { explainError } from "./explain-error";
import { guardStream } from "./guard-stream";

const MAX_BODY_BYTES = 16_000_000;
const REFUSALS: Record<number, TRPC_ERROR_CODE_KEY> = {
  403: "FORBIDDEN",
  413: "PAYLOAD_TOO_LARGE",
  429: "TOO_MANY_REQUESTS",
};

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

/** In the shape in which the dashboard and the command line read a cause, for one call or a batch. */
async function asTrpcError(refusal: Response): Promise<Response> {
  const { status, headers } = refusal;
  const code = REFUSALS[status] ?? "BAD_REQUEST";
  const json = {
    message: await refusal.text(),
    code: TRPC_ERROR_CODES_BY_KEY[code],
    data: { code, httpStatus: status },
  };
  headers.delete("Content-Type");
  return Response.json({ error: { json } }, { status, headers });
}

export async function serveTrpc({ request, router }: { request: NextRequest; router: AnyRouter }): Promise<Response> {
  const refusal = refusePost({ request, maxBytes: MAX_BODY_BYTES });
  if (refusal) return asTrpcError(refusal);
  const stream = new AbortController();
  request.signal.addEventListener("abort", () => stream.abort());
  let context: Context = { caller: null };
  let limited = null as Response | null;
  const { method, headers, body } = request;
  const response = await fetchRequestHandler({
    endpoint: "/api/trpc",
    router,
    req: new Request(request.url, { method, headers, body, signal: stream.signal, duplex: "half" } as RequestInit),
    allowMethodOverride: true,
    maxBatchSize: 50,
    async createContext({ info }) {
      context = await authenticate(request);
      limited = spendCalls({ request, caller: context.caller, calls: info.calls.length });
      if (limited) throw new MillwrightError("too-many", "Too many requests.");
      return context;
    },
    onError({ error, path }) {
      if (explainError(error).code !== "INTERNAL_SERVER_ERROR" || stream.signal.aborted) return;
      logger.error({ err: error.cause ?? error, path }, "A request failed");
    },
  });
  const isStream = response.headers.get("content-type") === "text/event-stream";
  if (isStream && context.caller) limited ??= holdStream({ caller: context.caller, ended: stream.signal });
  if (limited) {
    stream.abort();
    response.body?.cancel().catch(() => undefined);
    return asTrpcError(limited);
  }
  if (!response.body || !isStream) {
    response.headers.set("Cache-Control", "no-store");
    return response;
  }
  await guardStream(request, context, stream).catch(() => stream.abort());
  // A connection kept alive after its stream would hold up a shutdown.
  response.headers.set("Connection", "close");
  return new Response(cutOnAbort(response.body, stream), response);
}
