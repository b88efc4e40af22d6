import { apiRoute, download } from "@/app/api/runs/download";

export const GET = apiRoute<"runId" | "number" | "index">(async ({ views }, { runId, number, index }) => {
  const image = await views.screenshot({ runId, number: Number(number), screenshot: Number(index) });
  return download(Buffer.from(image, "base64"), "image/png");
});
