import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/server/platform/paths";

const scripts = new Map<string, string>();

export function guestFolder(): string {
  return join(packageRoot(), "workers/sandbox/guest");
}

/** One of the scripts that run inside sandboxes. */
export function guestScript(
  name:
    | `${"supervisor" | "watchdog" | "search" | "lfs-filter"}.pl`
    | `${"checkout" | "install-packages"}.sh`
    | "Dockerfile",
): string {
  const text = scripts.get(name) ?? readFileSync(join(guestFolder(), name), "utf8");
  scripts.set(name, text);
  return text;
}
