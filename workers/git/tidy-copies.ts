import { randomUUID } from "node:crypto";
import { renameSync } from "node:fs";
import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { logger } from "@/server/platform/logger";
import { homeDir } from "@/server/platform/paths";
import { lastUse } from "./note-use";
import { bareCopyOf } from "./open-repository";
import { runGit } from "./run-git";

const DAY_MS = 24 * 3_600_000;
const UNUSED_MS = 30 * DAY_MS;
const DEFAULT_MB = 10_240;
const MAX_REFS = 100;
/** What git and Millwright write before they rename it into place, and what marks a pack as still arriving. */
const HALF_MADE = /^ref-|(^|\/)\.?tmp[_-]|\.keep$/;

interface FolderEntry {
  name: string;
  path: string;
  bytes: number;
  changedAt: number;
}

/** Newest first. What another process removes meanwhile is left out. */
async function entriesOf(folder: string, { recursive = false } = {}): Promise<FolderEntry[]> {
  const entries: FolderEntry[] = [];
  for (const name of await readdir(folder, { recursive }).catch(() => [])) {
    const path = join(folder, name);
    const stats = await lstat(path).catch(() => null);
    if (stats) entries.push({ name, path, bytes: stats.blocks * 512, changedAt: stats.mtimeMs });
  }
  return entries.sort((a, b) => b.changedAt - a.changedAt);
}

async function remove(entries: Pick<FolderEntry, "path">[]): Promise<void> {
  for (const { path } of entries) await rm(path, { recursive: true, force: true });
}

const isStale = ({ changedAt }: FolderEntry): boolean => changedAt < Date.now() - DAY_MS;

/** No ref names a run's commits, so this must not go by what is reachable. A geometric repack only merges. */
async function repack(gitDir: string): Promise<void> {
  const all = await entriesOf(gitDir, { recursive: true });
  await remove(all.filter((entry) => HALF_MADE.test(entry.name) && isStale(entry)));
  await remove((await entriesOf(join(gitDir, "refs", "heads"))).slice(MAX_REFS));
  await runGit({
    gitDir,
    args: ["repack", "--geometric=2", "-d", "-n", "-q"],
    config: { "pack.threads": "1", "pack.windowMemory": "64m", "repack.writeBitmaps": "false" },
  });
}

async function dropIfIdle(gitDir: string, busySince: number): Promise<boolean> {
  const isIdle = (copy: string): boolean => (lastUse(copy) ?? 0) < busySince;
  if (!isIdle(gitDir)) return false;
  const bin = `${gitDir}-${randomUUID()}`;
  renameSync(gitDir, bin);
  // Whoever opened it between the look and the rename has left a mark, and whoever comes later makes a new one.
  if (isIdle(bin)) await remove([{ path: bin }]);
  else renameSync(bin, gitDir);
  return lastUse(gitDir) === null;
}

/**
 * Repacks the bare copies, and drops those unused for a month and the least recently used beyond
 * `MILLWRIGHT_REPOSITORIES_MB`. One that was opened since `busySince` may be in use, and stays, as do
 * those of the origins in `keep`.
 */
export async function tidyCopies({ busySince, keep = [] }: { busySince: number; keep?: string[] }): Promise<void> {
  let room = Number(process.env.MILLWRIGHT_REPOSITORIES_MB || DEFAULT_MB) * 1024 * 1024;
  if (!(room >= 0)) throw new MillwrightError("invalid", "MILLWRIGHT_REPOSITORIES_MB must be a number of megabytes.");
  const entries = await entriesOf(join(homeDir(), "repositories"));
  await remove(entries.filter((entry) => entry.name.includes(".git-") && isStale(entry)));
  const copies = entries
    .filter(({ name }) => name.endsWith(".git"))
    .map(({ path }) => ({ gitDir: path, usedAt: lastUse(path) ?? 0 }))
    .sort((a, b) => b.usedAt - a.usedAt);
  const kept = new Set(keep.map(bareCopyOf));
  const drop = async (gitDir: string): Promise<boolean> => !kept.has(gitDir) && dropIfIdle(gitDir, busySince);
  for (const { gitDir, usedAt } of copies) {
    if (usedAt < Date.now() - UNUSED_MS && (await drop(gitDir))) continue;
    // Repacking fails on a full disk, which is just when the dropping below must go on.
    await repack(gitDir).catch((err) => logger.warn({ err, gitDir }, "A bare copy was not repacked"));
    const size = (await entriesOf(gitDir, { recursive: true })).reduce((sum, { bytes }) => sum + bytes, 0);
    if (size <= room || !(await drop(gitDir))) room -= size;
  }
}
