import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { appendFile, chown, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { type Cluster, DATABASE_USER, folderForPrograms, spawnInCluster } from "./cluster";
import { findBinaries } from "./find-binaries";

// No unix socket: its path is limited to about 100 bytes, and a home's is not.
const SETTINGS = `
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
max_connections = 300
shared_buffers = 64MB
max_wal_size = 256MB
jit = off
log_checkpoints = off
log_min_error_statement = panic
log_error_verbosity = terse
`;

/** Builds the data folder under another name and moves it into place, so that it is whole or absent. */
export async function createCluster(cluster: Cluster): Promise<void> {
  const initdb = join(findBinaries(), "initdb");
  const name = `draft-${randomUUID()}`;
  const draft = join(cluster.folder, name);
  const seenAs = join(folderForPrograms(cluster), name);
  const data = join(cluster.folder, "data");
  try {
    await writeFile(`${draft}.password`, cluster.password, { mode: 0o600 });
    if (cluster.account) await chown(`${draft}.password`, cluster.account.uid, cluster.account.gid);
    const args = ["-D", seenAs, "-U", DATABASE_USER, `--pwfile=${seenAs}.password`, "--auth=scram-sha-256"];
    const child = spawnInCluster(cluster, {
      path: initdb,
      args: [...args, "-E", "UTF8", "--no-locale"],
      output: "pipe",
    });
    child.stdout?.resume();
    const [[code], errors] = await Promise.all([once(child, "close"), child.stderr?.toArray()]);
    if (code !== 0) {
      const reason = errors?.join("").trim();
      throw new MillwrightError("unavailable", `Could not create the private database in ${cluster.folder}: ${reason}`);
    }
    await appendFile(join(draft, "postgresql.conf"), SETTINGS);
    await rename(draft, data);
  } catch (error) {
    // Another command that started at the same moment may have got there first.
    if (!existsSync(data)) throw error;
  } finally {
    await Promise.all([draft, `${draft}.password`].map((path) => rm(path, { recursive: true, force: true })));
  }
}
