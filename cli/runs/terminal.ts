import { stripVTControlCharacters } from "node:util";

/** Text from models and repositories must not steer the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}/gu, "");
}

export function indent(text: string, by = "  "): string {
  return text.replace(/^(?=.)/gm, by);
}
