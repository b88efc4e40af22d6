import { isDeepStrictEqual } from "node:util";

/** Compares as the log stores them, where a field that is undefined is left out. */
export function differ(a: object, b: object): boolean {
  return !isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));
}
