import { mkdtempSync, rmSync, statSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { connect } from "@/server/platform/db/pool";
import { openCluster } from "./cluster";
import { holdPostgres } from "./hold-postgres";
import { findPostmaster } from "./postmaster";

const parent = mkdtempSync(join(tmpdir(), "millwright-private-"));
const home = join(parent, `a lóng ${"name ".repeat(30)}`, "home");
const server = () => findPostmaster(openCluster(home));
afterAll(() => rmSync(parent, { recursive: true }));

async function query(url, sql) {
  const client = await connect(url);
  return (await client.query(sql).finally(() => client.end())).rows;
}

test("two first starts at once, deep under a closed folder, share one server that the last one stops", async () => {
  const [one, two] = await Promise.all([holdPostgres(home), holdPostgres(home)]);
  expect(one.url).toBe(two.url);
  expect(statSync(parent).mode & 0o777).toBe(0o700);
  expect(statSync(join(home, "postgres", "data")).uid).not.toBe(0);
  await expect(connect(Object.assign(new URL(one.url), { password: "wrong" }).href)).rejects.toThrow(/password/);

  await one.release();
  await query(two.url, "CREATE TABLE kept AS SELECT 1 AS one");
  await two.release();
  expect(server()).toBeUndefined();
});

test("a server that is killed comes back at the same address with its data", async () => {
  const { url, release } = await holdPostgres(home);
  const { pid } = server();
  // As a start on a full disk leaves it.
  truncateSync(join(home, "postgres/data/postmaster.opts"));
  process.kill(pid, "SIGKILL");
  await expect.poll(() => server()?.ready && server().pid !== pid, { timeout: 60_000 }).toBe(true);
  expect(await query(url, "TABLE kept")).toEqual([{ one: 1 }]);
  await release();
  expect(server()).toBeUndefined();
});

test("a server whose holder was killed is adopted, and then stopped", async () => {
  const script = `
    import { holdPostgres } from "./cli/instance/postgres/hold-postgres";
    await holdPostgres(process.argv[1]);
    process.kill(process.pid, "SIGKILL");`;
  await execa("node", ["--import=tsx", "--input-type=module", "-e", script, home], { reject: false });
  const orphan = server();
  expect(orphan.ready).toBe(true);
  const { release } = await holdPostgres(home);
  expect(server().pid).toBe(orphan.pid);
  await release();
  expect(server()).toBeUndefined();
});
