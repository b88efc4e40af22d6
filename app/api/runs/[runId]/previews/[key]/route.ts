import type { NextRequest } from "next/server";
import { respondWith } from "@/app/api/runs/download";

export function GET(
  request: NextRequest,
  { params }: { params: Promise<{ runId: string; key: string }> },
): Promise<Response> {
  return respondWith(request, async ({ previews }, headers) => {
    const Location = await previews.link(await params);
    return new Response(null, { status: 303, headers: { ...headers, Location } });
  });
}
