const SIGNATURES: [mediaType: string, start: RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
];

/** The media type of a PNG, JPEG, GIF or WebP, by its first bytes, since a file's name may lie. Null for all else. */
export function imageTypeOf(bytes: Buffer): string | null {
  const start = bytes.toString("hex", 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0] ?? null;
}
