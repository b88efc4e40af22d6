import { imagesIn } from "./images";

export const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1_500;

/** Of a request or a part of one, not rounded. An image costs by its pixels, and not by the length of its data. */
export function tokensIn(value: unknown, json: string): number {
  const images = imagesIn(value);
  const data = images.reduce((sum, { bytes }) => sum + Math.ceil(bytes.length / 3) * 4, 0);
  return (json.length - data) / CHARACTERS_PER_TOKEN + images.length * TOKENS_PER_IMAGE;
}
