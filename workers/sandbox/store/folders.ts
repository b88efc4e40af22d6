import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { homeDir } from "@/server/platform/paths";
import { OWNER } from "./owner";

/** `live` has a folder for each open workspace, `layers` the caches, and `locks` one for each layer being changed. */
export function storeFolder(name: "live" | "layers" | "locks"): string {
  const folder = join(homeDir(), "sandboxes", name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** A new folder that is swept if this process dies. */
export function createLiveFolder(): string {
  const folder = join(storeFolder("live"), `${OWNER}-${randomBytes(6).toString("hex")}`);
  mkdirSync(folder);
  // The sandbox may run as another user, who must get in whatever the umask. The store's own folder keeps others out.
  chmodSync(folder, 0o755);
  return folder;
}

export async function removeFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  await remove().catch(async () => {
    // Commands leave folders that their owner may not write to, as Go does in its module cache.
    await promisify(execFile)("chmod", ["-R", "u+rwx", folder]).catch(() => {});
    await remove();
  });
}
