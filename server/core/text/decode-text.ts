import { MillwrightError } from "@/server/core/errors";

/** The text of a file that a person hands in, without a byte-order mark. Only UTF-8 is taken, so nothing is damaged. */
export function decodeText(bytes: Uint8Array | ArrayBuffer, name: string): string {
  const refusal = (): MillwrightError => new MillwrightError("invalid", `${name} is not UTF-8 text. Save it as UTF-8.`);
  // UTF-16 without a byte-order mark can be valid UTF-8, with a NUL beside each letter.
  if (new Uint8Array(bytes).includes(0)) throw refusal();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw refusal();
  }
}
