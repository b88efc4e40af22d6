import { MillwrightError } from "@/server/core/errors";

/** Only a full id is immutable enough to cache by, and can never be read as an option. */
export function checkIds(...ids: string[]): void {
  const wrong = ids.find((id) => !/^[0-9a-f]{40}$/.test(id));
  if (wrong === undefined) return;
  throw new MillwrightError("invalid", `"${wrong}" is not a commit id. Give all 40 hexadecimal digits.`);
}

export function checkBranch(branch: string): void {
  if (!/^$|^[-/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[/.]$/u.test(branch)) return;
  throw new MillwrightError("invalid", `"${branch}" is not a valid branch name. Check its spelling.`);
}
