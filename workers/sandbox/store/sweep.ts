import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { discard } from "@/workers/sandbox/with-sandbox";
import { isDiskFull } from "./disk-room";
import { createLiveFolder, removeFolder, storeFolder } from "./folders";
import { isLocked, tryLock } from "./lock";
import { isAlive } from "./owner";
import { LEASE_PREFIX, SIZE_NOTE } from "./use-layer";

const DEFAULT_CACHE_MB = 10_240;

/** Removes what dead workers left, and the least recently used layers beyond `MILLWRIGHT_CACHE_MB` or the disk. */
export async function sweepSandboxes(): Promise<void> {
  const most = Number(process.env.MILLWRIGHT_CACHE_MB || DEFAULT_CACHE_MB) * 1024;
  if (!(most >= 0)) throw new MillwrightError("invalid", "MILLWRIGHT_CACHE_MB must be a number of megabytes.");
  for (const { name, path, usedAt } of entriesOf("live")) {
    // A folder stays while its container engine is down, so that a later sweep finds its volumes.
    if (!isAlive(name, usedAt)) await discard(path).catch(() => {});
  }
  for (const { name } of entriesOf("locks")) tryLock(name)?.();

  for (const { name, path } of entriesOf("layers").sort((a, b) => a.usedAt - b.usedAt)) {
    if (isDiskFull()) await evict(name, path);
  }
  let kilobytes = 0;
  for (const { name, path } of entriesOf("layers").sort((a, b) => b.usedAt - a.usedAt)) {
    kilobytes += await sizeOf(name, path);
    if (kilobytes > most) await evict(name, path);
  }
}

function entriesOf(store: "live" | "layers" | "locks"): { name: string; path: string; usedAt: number }[] {
  return readdirSync(storeFolder(store)).flatMap((name) => {
    const path = join(storeFolder(store), name);
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? { name, path, usedAt: stats.mtimeMs } : [];
  });
}

/** In kilobytes. Measured once, as a layer never changes. */
async function sizeOf(name: string, layer: string): Promise<number> {
  const note = join(layer, SIZE_NOTE);
  try {
    const known = readFileSync(note, "utf8");
    if (known) return Number(known);
    const usage = await new Promise<string>((resolve) =>
      execFile("du", ["-sk", layer], (_, output) => resolve(output)),
    );
    const size = Number.parseInt(usage, 10) || 0;
    writeFileSync(note, String(size));
    return size;
  } catch (error) {
    // Another worker's sweep may have got there first.
    if (existsSync(layer) && !isLocked(name)) throw error;
    return 0;
  }
}

async function evict(name: string, layer: string): Promise<void> {
  const unlock = tryLock(name);
  if (!unlock) return;
  let bin: string;
  try {
    const inUse = entriesOf("live").some(
      (user) => existsSync(join(user.path, LEASE_PREFIX + name)) && isAlive(user.name, user.usedAt),
    );
    if (inUse || !existsSync(layer)) return;
    bin = createLiveFolder();
    renameSync(layer, bin);
  } finally {
    unlock();
  }
  await removeFolder(bin);
}
