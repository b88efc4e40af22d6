import type { NextRequest } from "next/server";
import { download, type RouteParams } from "@/app/api/runs/download";

export async function GET(
  request: NextRequest,
  { params }: RouteParams<"runId" | "number" | "index">,
): Promise<Response> {
  const { runId, number, index } = await params;
  const address = { runId, number: Number(number), screenshot: Number(index) };
  return download({
    request,
    type: "image/png",
    read: async (views) => Buffer.from(await views.screenshot(address), "base64"),
  });
}
