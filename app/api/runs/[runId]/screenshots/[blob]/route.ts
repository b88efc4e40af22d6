import { apiRoute, download } from "@/app/api/runs/download";

export const GET = apiRoute<"runId" | "blob">(async ({ views }, address) => {
  const { base64, mediaType } = await views.reviewScreenshot(address);
  return download(Buffer.from(base64, "base64"), mediaType);
});
