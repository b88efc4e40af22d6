import type { NextRequest } from "next/server";
import { type RouteParams, respondWith } from "@/app/api/runs/download";

export function GET(request: NextRequest, { params }: RouteParams<"runId" | "key">): Promise<Response> {
  return respondWith(request, async ({ previews }, headers) => {
    const Location = await previews.link(await params);
    return new Response(null, { status: 303, headers: { ...headers, Location } });
  });
}
