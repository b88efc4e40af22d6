import type { NextRequest } from "next/server";
import { rootRouter } from "@/server/api/root-router";
import { serveTrpc } from "@/server/platform/trpc/serve-trpc";

export function GET(request: NextRequest): Promise<Response> {
  return serveTrpc({ request, router: rootRouter });
}

export const POST = GET;
