import { readFile, stat } from "node:fs/promises";
import { MillwrightError } from "@/server/core/errors";

const MAX_FILE_BYTES = 1024 * 1024;

export async function readTextFile(file: string): Promise<string> {
  const found = await stat(file).catch(() => null);
  if (!found || found.isDirectory()) throw new MillwrightError("not-found", `${file} is not a file. Check the path.`);
  if (found.size > MAX_FILE_BYTES) throw new MillwrightError("invalid", `${file} is over 1 MB. Shorten it.`);
  const text = new TextDecoder().decode(await readFile(file));
  if (/[\0\uFFFD]/.test(text)) throw new MillwrightError("invalid", `${file} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}
