import { MillwrightError } from "@/server/core/errors";
import { decodeText } from "@/server/core/text/decode-text";

const MAX_FILE_BYTES = 1024 * 1024;

/** The whole text of a file that a person has chosen. One that would be cut or damaged is refused. */
export async function readFile(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES)
    throw new MillwrightError("invalid", `${file.name} is over 1 MB. Choose a shorter file.`);
  return decodeText(await file.arrayBuffer(), file.name);
}
