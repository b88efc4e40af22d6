import type { NextRequest } from "next/server";
import { rootRouter } from "@/server/api/root-router";
import { authenticate } from "@/server/platform/auth/authenticate";
import { spendCalls } from "@/server/platform/auth/request-rates";

export async function GET(request: NextRequest): Promise<Response> {
  const context = await authenticate(request);
  const limited = spendCalls({ request, ...context });
  if (limited) return limited;
  if (!context.caller) {
    return new Response("Send an API token as a Bearer token.\n", {
      status: 401,
      headers: { "WWW-Authenticate": "Bearer" },
    });
  }
  const headers = { "Content-Type": "text/plain; version=0.0.4; charset=utf-8", "Cache-Control": "no-store" };
  return new Response(await rootRouter.createCaller(context).health.metrics(), { headers });
}
