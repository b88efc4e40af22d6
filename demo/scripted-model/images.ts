import { imageTypeOf } from "@/server/core/text/image-type";
import type { ScriptedError, ScriptedRequest } from "./script";

type Images = ScriptedRequest["images"];

const MAX_IMAGES = 100;
const MAX_IMAGE_BYTES = 3_750_000;

/** The images of a request in any of the protocols. */
export function imagesIn(value: unknown): Images {
  if (typeof value !== "object" || value === null) return [];
  const { type, source, inlineData, image_url: address } = value as Record<string, Record<string, string> | undefined>;
  const { image: converse } = value as { image?: { format?: string; source?: { bytes?: string } } };
  const image = (mediaType = "", base64 = ""): Images => [{ mediaType, bytes: Buffer.from(base64, "base64") }];
  if (String(type) === "image" && source) return image(source.media_type, source.data);
  if (inlineData?.mimeType?.startsWith("image/")) return image(inlineData.mimeType, inlineData.data);
  if (converse?.source?.bytes) return image(`image/${converse.format}`, converse.source.bytes);
  if (!address) return Object.values(value).flatMap(imagesIn);
  const [, mediaType, base64] = String(address.url ?? address).split(/:|;base64,/);
  return image(mediaType, base64);
}

/**
 * The lowest of Claude's limits, from https://platform.claude.com/docs/en/build-with-claude/vision. That other models
 * have them too is an assumption.
 */
export function refuseImages(images: Images): ScriptedError | null {
  const refusal = (message: string): ScriptedError => ({ status: 400, message });
  if (images.length > MAX_IMAGES) return refusal("Too many images");
  if (images.some(({ bytes }) => bytes.length > MAX_IMAGE_BYTES)) return refusal("An image exceeds the 5 MB maximum");
  const isMislabelled = images.some(({ mediaType, bytes }) => imageTypeOf(bytes) !== mediaType);
  return isMislabelled ? refusal("An image does not match its media type") : null;
}

/** In pixels, from its header. Zero for any other kind of image. */
export function longestPngSide(bytes: Buffer): number {
  const hasHeader = imageTypeOf(bytes) === "image/png" && bytes.length >= 24;
  return hasHeader ? Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20)) : 0;
}
