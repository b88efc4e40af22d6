import { TRPCError } from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import type { NextRequest } from "next/server";
import { rootRouter } from "@/server/api/root-router";
import { authenticate } from "@/server/platform/auth/authenticate";
import { spendCalls } from "@/server/platform/auth/request-rates";

export type RouteParams<Name extends string> = { params: Promise<Record<Name, string>> };

type Api = ReturnType<typeof rootRouter.createCaller>;

/** Answers through the procedures, so that a route passes the same checks as a page. */
export async function respondWith(
  request: NextRequest,
  respond: (api: Api, headers: Record<string, string>) => Promise<Response>,
): Promise<Response> {
  const headers = { "Cache-Control": "private, no-store" };
  try {
    const context = await authenticate(request);
    return spendCalls({ request, ...context }) ?? (await respond(rootRouter.createCaller(context), headers));
  } catch (error) {
    if (!(error instanceof TRPCError) || error.code === "INTERNAL_SERVER_ERROR") throw error;
    return new Response(error.message, { status: getHTTPStatusCodeFromError(error), headers });
  }
}

export function download(options: {
  request: NextRequest;
  type: string;
  /** Without one, it is shown in place. */
  fileName?: string;
  read: (views: Api["views"]) => Promise<BodyInit>;
}): Promise<Response> {
  const { request, type, fileName, read } = options;
  return respondWith(request, async ({ views }, headers) => {
    const body = await read(views);
    const disposition = fileName ? `attachment; filename="${fileName.replace(/[^\w.-]/g, "_")}"` : "inline";
    return new Response(body, { headers: { ...headers, "Content-Type": type, "Content-Disposition": disposition } });
  });
}
