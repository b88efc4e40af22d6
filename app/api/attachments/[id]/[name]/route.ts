import { apiRoute, download } from "@/app/api/runs/download";
import { imageTypeOf } from "@/server/core/text/image-type";

/** Only what is a raster image by its bytes is shown in place. An SVG or a page could hold script, so it is a download. */
export const GET = apiRoute<"id" | "name">(async ({ attachments }, { id, name }) => {
  const bytes = Buffer.from((await attachments.read({ id })).base64, "base64");
  const type = imageTypeOf(bytes);
  return type ? download(bytes, type) : download(bytes, "application/octet-stream", name);
});
