import type { NextRequest } from "next/server";
import { download, type RouteParams } from "@/app/api/runs/download";

export async function GET(request: NextRequest, { params }: RouteParams<"runId" | "number">): Promise<Response> {
  const { runId, number } = await params;
  return download({
    request,
    type: "text/plain; charset=utf-8",
    fileName: `validation-${runId}-${number}.log`,
    read: (views) => views.log({ runId, number: Number(number) }),
  });
}
