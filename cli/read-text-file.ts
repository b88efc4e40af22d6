import { readFile, stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { MillwrightError } from "@/server/core/errors";
import { decodeText } from "@/server/core/text/decode-text";

const MAX_FILE_BYTES = 1024 * 1024;

export async function readTextFile(file: string): Promise<string> {
  const found = await stat(file).catch(() => null);
  if (!found || found.isDirectory()) throw new MillwrightError("not-found", `${file} is not a file. Check the path.`);
  if (found.size > MAX_FILE_BYTES) throw new MillwrightError("invalid", `${file} is over 1 MB. Shorten it.`);
  return decodeText(await readFile(file), file);
}

export async function readStandardInput(): Promise<string> {
  return decodeText(await buffer(process.stdin), "The standard input");
}
