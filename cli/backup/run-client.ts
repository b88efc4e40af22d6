import { unescape as unescapeUrl } from "node:querystring";
import { execa } from "execa";
import { MillwrightError } from "@/server/core/errors";
import { databaseUrl, pool } from "@/server/platform/db/pool";
import { findClient } from "../instance/postgres/find-binaries";

interface ClientCall {
  program: "pg_dump" | "pg_restore";
  args: string[];
  /** Whether it works on the database, or only reads a file. */
  connect: boolean;
  /** How the message begins if it fails. */
  failure: string;
}

/** Runs one of Postgres's client programs, with the password in its environment and never in its arguments. */
export async function runClient({ program, args, connect, failure }: ClientCall): Promise<string> {
  const { rows } = await pool().query<{ server_version_num: string }>("SHOW server_version_num");
  const path = findClient(program, Math.floor(Number(rows[0]?.server_version_num) / 10_000));
  const url = new URL(databaseUrl());
  const password = url.searchParams.get("password") ?? unescapeUrl(url.password);
  url.password = "";
  if (url.searchParams.has("password")) url.searchParams.delete("password");
  const result = await execa(path, [...(connect ? ["--no-password", `--dbname=${url}`] : []), ...args], {
    env: password ? { PGPASSWORD: password } : {},
    reject: false,
  });
  if (!result.failed) return result.stdout;
  const reason = result.stderr.split("\n")[0]?.replace(/^\w+: error: /, "") || result.shortMessage;
  throw new MillwrightError("invalid", `${failure}: ${reason}.`);
}
