import { createReadStream, existsSync } from "node:fs";
import { appendFile, mkdir, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type pg from "pg";
import { messageOf } from "@/server/core/errors";
import { pool } from "@/server/platform/db/pool";
import { projectsDir } from "@/server/platform/paths";
import { gitText, runGit } from "@/workers/git/run-git";

// The repositories that Millwright made in its home have no other copy. They travel in the backup's one file, as git
// bundles in a schema that exists only during a backup or a restore.
const SCHEMA = "millwright_backup";
const PIECES = `${SCHEMA}.repository_pieces`;
const PIECE_BYTES = 8 * 1024 * 1024;
const DROP = `DROP SCHEMA IF EXISTS ${SCHEMA} CASCADE`;

async function homeRepositories(): Promise<string[]> {
  const names = existsSync(projectsDir()) ? await readdir(projectsDir()) : [];
  const folders = names.filter((name) => !name.startsWith(".")).map((name) => join(projectsDir(), name));
  return Promise.all(folders.filter((folder) => existsSync(join(folder, ".git"))).map((folder) => realpath(folder)));
}

async function store(client: pg.PoolClient, folder: string, bundle: string): Promise<void> {
  await runGit({ cwd: folder, args: ["bundle", "create", "--quiet", bundle, "--all"] });
  const head = await gitText({ cwd: folder, args: ["rev-parse", "--symbolic-full-name", "HEAD"] });
  let number = 0;
  for await (const bytes of createReadStream(bundle, { highWaterMark: PIECE_BYTES }))
    await client.query(`INSERT INTO ${PIECES} VALUES ($1, $2, $3, $4)`, [folder, head, number++, bytes]);
}

/** Runs `dump` while the database also holds the home's repositories. */
export async function withHomeRepositories(dump: () => Promise<unknown>): Promise<void> {
  const folders = await homeRepositories();
  if (folders.length === 0) return void (await dump());
  const [client, scratch] = [await pool().connect(), await mkdtemp(join(tmpdir(), "millwright-backup-"))];
  try {
    // Backups take turns, and the lock ends with the connection.
    await client.query("SELECT pg_advisory_lock(hashtextextended($1, 0))", [SCHEMA]);
    await client.query(
      `${DROP}; CREATE SCHEMA ${SCHEMA}; CREATE TABLE ${PIECES} (folder text, head text, number int, bytes bytea)`,
    );
    for (const folder of folders) await store(client, folder, join(scratch, "bundle"));
    await dump();
  } finally {
    await client.query(DROP).finally(() => client.release(true));
    await rm(scratch, { recursive: true });
  }
}

async function unbundle({ folder: cwd, head }: { folder: string; head: string }, bundle: string): Promise<void> {
  await mkdir(cwd, { recursive: true });
  await runGit({ cwd, args: ["init", "--quiet"] });
  const onBranch = head.startsWith("refs/");
  const args = ["fetch", "--quiet", "--update-head-ok", bundle, "HEAD", "refs/*:refs/*"];
  await runGit({ cwd, args, env: { GIT_ALLOW_PROTOCOL: "file" } });
  await runGit({ cwd, args: onBranch ? ["symbolic-ref", "HEAD", head] : ["checkout", "--detach", "FETCH_HEAD"] });
  await runGit({ cwd, args: ["reset", "--quiet", "--hard"] });
}

/** Puts each repository of a restored backup back where its project expects it. Gives a sentence for each. */
export async function restoreHomeRepositories(): Promise<string[]> {
  if (!(await pool().query("SELECT to_regclass($1) AS found", [PIECES])).rows[0].found) return [];
  const { rows } = await pool().query<{ folder: string; head: string; pieces: number }>(
    `SELECT folder, head, count(*)::int AS pieces FROM ${PIECES} GROUP BY 1, 2 ORDER BY 1`,
  );
  await mkdir(projectsDir(), { recursive: true });
  const notes: string[] = [];
  for (const repository of rows) {
    const { folder, pieces } = repository;
    const bundle = join(projectsDir(), `${basename(folder)}.bundle`);
    await rm(bundle, { force: true });
    for (let number = 0; number < pieces; number++) {
      const piece = await pool().query(`SELECT bytes FROM ${PIECES} WHERE folder = $1 AND number = $2`, [
        folder,
        number,
      ]);
      await appendFile(bundle, piece.rows[0].bytes, { mode: 0o600 });
    }
    const obstacle = existsSync(folder)
      ? "it exists already"
      : await unbundle(repository, bundle).then(() => null, messageOf);
    if (!obstacle) await rm(bundle);
    notes.push(
      obstacle
        ? `${folder} was not restored: ${obstacle}. Its commits are in ${bundle}, which \`git clone\` reads.`
        : `Restored the repository ${folder}.`,
    );
  }
  await pool().query(DROP);
  return notes;
}
