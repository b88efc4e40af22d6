import { stripVTControlCharacters } from "node:util";

/** Text from models and repositories must not steer the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}/gu, "");
}

export function indent(text: string, by = "  "): string {
  return text.replace(/^(?=.)/gm, by);
}

export type Format = { json?: boolean };

/** Prints a value as one line of JSON, or in words. */
export function print<T>(value: T, { json }: Format, describe: (value: T) => string): void {
  console.log(json ? JSON.stringify(value) : plain(describe(value)));
}
