import sharp from "sharp";

/** A PNG that differs for each colour. */
export function sampleImage(background: string, { width = 320, height = 180 } = {}): Promise<Buffer> {
  return sharp({ create: { width, height, channels: 3, background } })
    .png()
    .toBuffer();
}
