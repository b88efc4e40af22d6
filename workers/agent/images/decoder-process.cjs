// Reads a JSON list of images in base64 from standard input, and prints each as pieces that every provider takes.
// The argument is the most pieces that one image may have.
const { readFileSync } = require("node:fs");
const sharp = require("sharp");

/** Anthropic refuses a longer side in a request with many images. */
const MAX_SIDE = 2_000;
const MAX_BYTES = 600_000;
const MAX_PIXELS = 100_000_000;
/** An image that is taller than this many widths, such as a whole page, could not be read if it were shrunk to fit. */
const TALLEST_SHAPE = 2.5;

sharp.block({ operation: ["VipsForeignLoad"] });
sharp.unblock({ operation: ["Png", "Jpeg", "Nsgif", "Webp"].map((format) => `VipsForeignLoad${format}Buffer`) });

const piece = (bytes, format) => ({ base64: bytes.toString("base64"), mediaType: `image/${format}` });

async function encode(image, { isPhoto, side = MAX_SIDE }) {
  const fitted = image.clone().resize(side, side, { fit: "inside", withoutEnlargement: true });
  const png = isPhoto ? null : await fitted.clone().png().toBuffer();
  if (png && png.length <= MAX_BYTES) return piece(png, "png");
  const jpeg = await fitted.flatten({ background: "white" }).jpeg({ quality: 80 }).toBuffer();
  if (jpeg.length <= MAX_BYTES) return piece(jpeg, "jpeg");
  return encode(image, { isPhoto: true, side: Math.floor(side * 0.7) });
}

async function piecesOf(bytes, maxPieces) {
  const image = sharp(bytes, { autoOrient: true, failOn: "error", limitInputPixels: MAX_PIXELS });
  const { format, orientation = 1, space, autoOrient } = await image.metadata();
  const { width, height } = autoOrient;
  const isShrunk = Math.max(width, height) > MAX_SIDE;
  const isPlain = ["png", "jpeg"].includes(format) && orientation === 1 && space !== "cmyk";
  if (isPlain && !isShrunk && bytes.length <= MAX_BYTES) {
    // Only decoding all of it shows that it is whole.
    await image.raw().toBuffer();
    return { width, height, isShrunk, pieces: [piece(bytes, format)] };
  }
  const count = Math.min(Math.ceil(height / Math.max(MAX_SIDE, width * TALLEST_SHAPE)), maxPieces);
  const step = Math.ceil(height / count);
  const pieces = [];
  for (let top = 0; top < height; top += step) {
    const part = image.clone().extract({ left: 0, top, width, height: Math.min(step, height - top) });
    pieces.push(await encode(part, { isPhoto: format === "jpeg" }));
  }
  return { width, height, isShrunk: Math.max(width, step) > MAX_SIDE, pieces };
}

async function main() {
  const answers = [];
  for (const base64 of JSON.parse(readFileSync(0, "utf8"))) {
    const fitting = piecesOf(Buffer.from(base64, "base64"), Number(process.argv[2]));
    answers.push(await fitting.catch(({ message }) => ({ problem: message.split("\n")[0].replace(/[:\s]+$/, "") })));
  }
  process.stdout.write(JSON.stringify(answers));
}

main();
