import { randomInt } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { tryPort } from "../ports";
import { type Cluster, folderForPrograms, readClusterFile, spawnInCluster } from "./cluster";
import { createCluster } from "./create-cluster";
import { findBinaries } from "./find-binaries";

const POLL_MS = 10;

interface Postmaster {
  pid: number;
  port: number;
  ready: boolean;
}

/** The cluster's server, whoever started it, from the lock file that Postgres keeps. */
export function findPostmaster(cluster: Cluster): Postmaster | undefined {
  const [pid, , , port, , , , status] = readClusterFile(cluster, "data/postmaster.pid").split("\n");
  if (!(Number(pid) > 0)) return undefined;
  try {
    process.kill(Number(pid), 0);
  } catch {
    return undefined;
  }
  return { pid: Number(pid), port: Number(port), ready: status?.trim() === "ready" };
}

/** Keeps the last port if it can, since running processes know the database by it. */
function choosePort(last: number): Promise<number> {
  // Below the range that the kernel hands to outgoing connections.
  return tryPort({ port: last || randomInt(20_000, 32_000), host: "127.0.0.1" }).catch((error) =>
    error.code === "EADDRINUSE" ? choosePort(0) : Promise.reject(error),
  );
}

/** Resolves when the new server is ready, or to false if it exits, as it does when another has the lock file. */
export async function startPostmaster(cluster: Cluster): Promise<boolean> {
  if (!readClusterFile(cluster, "data/PG_VERSION")) await createCluster(cluster);
  const path = join(findBinaries(Number(readClusterFile(cluster, "data/PG_VERSION"))), "postgres");
  // The port has a file of its own, because a start on a full disk empties the one in which Postgres notes it.
  const lastPort = Number(readClusterFile(cluster, "port"));
  const port = await choosePort(lastPort);
  const args = ["-D", join(folderForPrograms(cluster), "data"), "-p", String(port)];
  const output = openSync(join(cluster.folder, "log"), "a", 0o600);
  const child = spawnInCluster(cluster, { path, args, output });
  closeSync(output);
  await once(child, "spawn");
  while (child.exitCode === null && child.signalCode === null) {
    const running = findPostmaster(cluster);
    if (running?.pid === child.pid && running?.ready) {
      child.unref();
      if (port !== lastPort) writeFileSync(join(cluster.folder, "port"), String(port));
      return true;
    }
    await setTimeout(POLL_MS);
  }
  return false;
}

export async function stopPostmaster(cluster: Cluster): Promise<void> {
  const pid = findPostmaster(cluster)?.pid;
  if (!pid) return;
  process.kill(pid, "SIGINT");
  while (findPostmaster(cluster)?.pid === pid) await setTimeout(POLL_MS);
}
