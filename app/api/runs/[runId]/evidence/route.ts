import type { NextRequest } from "next/server";
import { download, type RouteParams } from "@/app/api/runs/download";

export async function GET(request: NextRequest, { params }: RouteParams<"runId">): Promise<Response> {
  const { runId } = await params;
  return download({
    request,
    type: "text/markdown; charset=utf-8",
    fileName: `evidence-${runId}.md`,
    read: async (views) => (await views.evidence({ runId })).markdown,
  });
}
