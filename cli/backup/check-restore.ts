import pg from "pg";
import { MillwrightError } from "@/server/core/errors";
import { readMigrations } from "@/server/platform/db/migrate";
import { pool } from "@/server/platform/db/pool";
import { runClient } from "./run-client";

const HISTORY = "_prisma_migrations";
/** What an instance writes by merely being started. Only a database of 0.1.0 has `Errand`. */
const INCIDENTAL = [HISTORY, "AccessLink", "Errand", "Fleet", "PreviewPacket", "RateLimit", "Worker"];
const ELSEWHERE = "Point MILLWRIGHT_HOME at a new folder, or DATABASE_URL at a new database.";

/** The checksums of the migrations that the backup's database had. */
async function migrationsIn(path: string): Promise<string[]> {
  const failure = `${path} is not a file that \`millwright backup\` wrote`;
  const args = ["--data-only", `--table=${HISTORY}`, "--file=-", path];
  const rows = await runClient({ program: "pg_restore", args, connect: false, failure });
  const checksums = rows.match(/(?<=\t)[0-9a-f]{64}(?=\t)/g);
  if (!checksums) throw new MillwrightError("invalid", `${failure}.`);
  return checksums;
}

async function column(sql: string): Promise<string[]> {
  return (await pool().query<[string]>({ text: sql, rowMode: "array" })).rows.flat();
}

/** Throws unless this version can open the backup, and loading it would lose nothing. */
export async function checkRestore(path: string): Promise<void> {
  const inBackup = await migrationsIn(path);
  const known = readMigrations().map(({ checksum }) => checksum);
  if (!inBackup.every((checksum) => known.includes(checksum))) {
    throw new MillwrightError("conflict", `${path} comes from a later version of Millwright. Upgrade, and try again.`);
  }
  const tables = await column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  for (const table of tables.filter((name) => !INCIDENTAL.includes(name))) {
    if ((await column(`SELECT 1 FROM ${pg.escapeIdentifier(table)} LIMIT 1`)).length > 0) {
      throw new MillwrightError("conflict", `This instance holds data, which a restore would replace. ${ELSEWHERE}`);
    }
  }
  const applied = tables.includes(HISTORY) ? await column(`SELECT checksum FROM ${HISTORY}`) : [];
  if (!applied.every((checksum) => inBackup.includes(checksum))) {
    throw new MillwrightError("conflict", `This database's tables are newer than the backup's. ${ELSEWHERE}`);
  }
}
