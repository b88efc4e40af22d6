import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, closeSync, mkdirSync, openSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { readOrCreatePrivateFile } from "@/server/platform/secrets/private-file";

export const DATABASE_USER = "millwright";

/** The private Postgres of one home. `folder` holds its `data` and its `log`. */
export interface Cluster {
  folder: string;
  password: string;
  /** Whom it runs as when we are root, which Postgres refuses to be. */
  account?: { uid: number; gid: number };
}

export function openCluster(home: string): Cluster {
  const password = readOrCreatePrivateFile(join(home, "postgres-password"), () => randomBytes(24).toString("hex"));
  const folder = join(home, "postgres");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (process.getuid?.() !== 0) return { folder, password };
  if (statSync(folder).uid === 0) chownSync(folder, ...unprivilegedIds());
  const { uid, gid } = statSync(folder);
  return { folder, password, account: { uid, gid } };
}

function unprivilegedIds(): [number, number] {
  const id = (flag: string): number => Number(execFileSync("id", [flag, "postgres"], { stdio: "pipe" }));
  try {
    return [id("-u"), id("-g")];
  } catch {
    return [65534, 65534];
  }
}

/**
 * The cluster's folder as its own programs must name it. Their account may be barred from the folders above,
 * such as root's home, so they get the folder already open, as descriptor 3, and go in through that.
 */
export function folderForPrograms({ folder, account }: Cluster): string {
  return account ? "/proc/self/fd/3" : folder;
}

interface Program {
  path: string;
  args: string[];
  /** A file descriptor for its output. */
  output: number | "pipe";
}

/** In a process group of its own, so that Ctrl+C reaches us and we stop things in order. */
export function spawnInCluster(cluster: Cluster, { path, args, output }: Program): ChildProcess {
  const folder = openSync(cluster.folder, "r");
  try {
    const env = { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" } as unknown as NodeJS.ProcessEnv;
    return spawn(path, args, {
      ...cluster.account,
      env,
      cwd: "/",
      detached: true,
      stdio: ["ignore", output, output, folder],
    });
  } finally {
    closeSync(folder);
  }
}

/** The file's text, or nothing while Postgres has yet to write it or has just removed it. */
export function readClusterFile({ folder }: Cluster, name: string): string {
  try {
    return readFileSync(join(folder, name), "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw error;
  }
}
