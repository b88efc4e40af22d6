import { TRPCError } from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import type { NextRequest } from "next/server";
import { rootRouter } from "@/server/api/root-router";
import { authenticate } from "@/server/platform/auth/authenticate";

type Views = ReturnType<typeof rootRouter.createCaller>["views"];

/** Answers with what a procedure gives, so that a download passes the same checks as a page. */
export async function download(options: {
  request: NextRequest;
  type: string;
  /** Without one, it is shown in place. */
  fileName?: string;
  read: (views: Views) => Promise<BodyInit>;
}): Promise<Response> {
  const { request, type, fileName, read } = options;
  const headers = { "Cache-Control": "private, no-store" };
  try {
    const body = await read(rootRouter.createCaller(await authenticate(request)).views);
    const disposition = fileName ? `attachment; filename="${fileName.replace(/[^\w.-]/g, "_")}"` : "inline";
    return new Response(body, { headers: { ...headers, "Content-Type": type, "Content-Disposition": disposition } });
  } catch (error) {
    if (!(error instanceof TRPCError) || error.code === "INTERNAL_SERVER_ERROR") throw error;
    return new Response(error.message, { status: getHTTPStatusCodeFromError(error), headers });
  }
}
