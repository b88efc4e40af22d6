import { existsSync, readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { watchDisk } from "./disk-room";
import { createLiveFolder, removeFolder, storeFolder } from "./folders";
import { isLocked, tryLock } from "./lock";

/** A live folder holds a file of this name, followed by the layer's, for each layer that it uses. */
export const LEASE_PREFIX = "uses-";
/** Made with the layer and filled in by the sweep, since adding a file would count as a use. */
export const SIZE_NOTE = "kilobytes";
const WAIT_MS = 20;

export interface Layer<Facts> {
  folder: string;
  facts: Facts;
}

interface LayerRequest<Facts> {
  name: string;
  /** The live folder that keeps the layer from being swept. */
  user: string;
  /** Fills `target`, and returns JSON to keep with it. If it throws, nothing is kept. */
  build(target: string): Promise<Facts>;
  signal: AbortSignal | undefined;
}

/** Finds a cached layer, or builds it while every other workspace and worker that needs it waits. */
export async function useLayer<Facts>({ name, user, build, signal }: LayerRequest<Facts>): Promise<Layer<Facts>> {
  const folder = join(storeFolder("layers"), name);
  // The lease is written before the lock is read, and the sweep does the reverse, so one of them sees the other.
  writeFileSync(join(user, LEASE_PREFIX + name), "");
  while (isLocked(name) || !existsSync(folder)) {
    signal?.throwIfAborted();
    const unlock = tryLock(name);
    if (!unlock) await sleep(WAIT_MS);
    else await (existsSync(folder) ? Promise.resolve() : buildAt(folder, build)).finally(unlock);
  }
  utimesSync(folder, new Date(), new Date());
  return { folder, facts: JSON.parse(readFileSync(join(folder, "facts.json"), "utf8")) };
}

async function buildAt(folder: string, build: (target: string) => Promise<unknown>): Promise<void> {
  const checkDisk = watchDisk();
  const draft = createLiveFolder();
  try {
    writeFileSync(join(draft, "facts.json"), JSON.stringify((await build(draft)) ?? null));
    writeFileSync(join(draft, SIZE_NOTE), "");
    checkDisk();
    renameSync(draft, folder);
  } finally {
    await removeFolder(draft);
  }
}
