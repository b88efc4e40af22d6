import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Origin, parseOrigin } from "@/server/core/settings/origin";

/** As `parseOrigin`, with a path made absolute, so that it means the same in every process. */
export function resolveOrigin(text: string): Origin {
  const parsed = parseOrigin(text);
  if (parsed.kind === "url") return parsed;
  return parseOrigin(resolve(parsed.origin.replace(/^~(?=\/|$)/, homedir)));
}
