import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { hashOf } from "./hash-of";

const HAS_PROC = existsSync("/proc/self/stat");
/** Process ids only mean something to workers that share them. */
const PLACE = hashOf([hostname(), HAS_PROC && readlinkSync("/proc/self/ns/pid")]).slice(0, 8);
const UNSEEN_OWNER_MS = 24 * 3_600_000;

/** Names this process in the folders and locks that it holds. */
export const OWNER = `${PLACE}-${process.pid}-${startTimeOf(process.pid)}`;

/** `name` starts with an owner. One that this process cannot see counts as alive for a day after `heldSince`. */
export function isAlive(name: string, heldSince: number): boolean {
  const [place, pid, startTime] = name.split("-");
  if (place !== PLACE) return Date.now() - heldSince < UNSEEN_OWNER_MS;
  return startTimeOf(Number(pid)) === startTime;
}

/** Tells a process from a later one with the same id. Null if there is none. */
function startTimeOf(pid: number): string | null {
  try {
    if (!HAS_PROC) return process.kill(pid, 0) && "0";
    const fields = readFileSync(`/proc/${pid}/stat`, "latin1")
      .replace(/^.*\) /s, "")
      .split(" ");
    return fields[0] === "Z" ? null : (fields[19] ?? null);
  } catch {
    return null;
  }
}
