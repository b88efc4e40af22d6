import { isUtf8 } from "node:buffer";

const MARK = /‹([89A-F][0-9A-F])›/g;

export const MARKS_NOTE = "Not all of this is UTF-8, so bytes above 127 are shown in hexadecimal between ‹ and ›.";

/** ASCII as it is, and a mark such as ‹E9› for every other byte. `unmarkBytes` gives the same bytes back. */
export function markBytes(bytes: Buffer): string {
  return bytes
    .toString("latin1")
    .replace(/[\x80-\xff]/g, (byte) => `‹${byte.charCodeAt(0).toString(16).toUpperCase()}›`);
}

/** Null where the text has a character that is neither ASCII nor a mark, since its bytes cannot be known. */
export function unmarkBytes(text: string): Buffer | null {
  if (/\P{ASCII}/u.test(text.replace(MARK, ""))) return null;
  return Buffer.from(
    text.replace(MARK, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16))),
    "latin1",
  );
}

export function countMarks(text: string): number {
  return text.match(MARK)?.length ?? 0;
}

/** Text to be read, such as a diff. Lines that are not UTF-8 have marks, so that no byte is misread or lost. */
export function showBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const lines = bytes.toString("latin1").split("\n");
  return lines
    .map((line) => Buffer.from(line, "latin1"))
    .map((line) => (isUtf8(line) ? line.toString() : markBytes(line)))
    .join("\n");
}

/** A repository's file for a prompt. What cannot be shown as it is meant says so. */
export function showDocument(bytes: Buffer = Buffer.alloc(0)): string {
  if (bytes.includes(0))
    return "[This file is not UTF-8 text, and cannot be shown. If it is UTF-16, read it with `iconv -f UTF-16`.]";
  const text = showBytes(bytes).replace(/^\uFEFF/, "");
  return isUtf8(bytes) ? text : `${text}\n\n[${MARKS_NOTE}]`;
}
