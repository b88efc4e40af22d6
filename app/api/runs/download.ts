import { TRPCError } from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import type { NextRequest } from "next/server";
import { rootRouter } from "@/server/api/root-router";
import { authenticate } from "@/server/platform/auth/authenticate";
import { spendCalls } from "@/server/platform/auth/request-rates";

export const NO_STORE = { "Cache-Control": "private, no-store" };

type Api = ReturnType<typeof rootRouter.createCaller>;

type RouteHandler<Name extends string> = (
  request: NextRequest,
  context: { params: Promise<Record<Name, string>> },
) => Promise<Response>;

/** A route that answers through the procedures, so that it passes the same checks as a page. */
export function apiRoute<Name extends string>(
  respond: (api: Api, params: Record<Name, string>) => Promise<Response>,
): RouteHandler<Name> {
  return async (request, { params }) => {
    try {
      const context = await authenticate(request);
      return spendCalls({ request, ...context }) ?? (await respond(rootRouter.createCaller(context), await params));
    } catch (error) {
      if (!(error instanceof TRPCError) || error.code === "INTERNAL_SERVER_ERROR") throw error;
      return new Response(error.message, { status: getHTTPStatusCodeFromError(error), headers: NO_STORE });
    }
  };
}

/** Without a `fileName`, it is shown in place. */
export function download(body: BodyInit, type: string, fileName?: string): Response {
  const disposition = fileName ? `attachment; filename="${fileName.replace(/[^\w.-]/g, "_")}"` : "inline";
  return new Response(body, { headers: { ...NO_STORE, "Content-Type": type, "Content-Disposition": disposition } });
}
