import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pool } from "@/server/platform/db/pool";
import { api, useFactory } from "../support/factory";
import { git, tempDir } from "../support/git-fixture";
import { createHome, runCli } from "../support/instance";

useFactory();

test("a backup brings back a project that was made in the browser, with its branches", async () => {
  const home = process.env.MILLWRIGHT_HOME;
  await api.projects.create({ name: "notes", stack: "python", description: "", mcp: false });
  const folder = join(home, "projects", "notes");
  await git(folder, "branch", "idea");
  await git(folder, "commit", "--allow-empty", "--message", "Go on");
  const refs = await git(folder, "for-each-ref");
  const file = join(tempDir(), "backup.dump");
  const backup = await runCli(["backup", file], { home, env: { DATABASE_URL: process.env.DATABASE_URL } });
  expect(backup).toMatchObject({ exitCode: 0 });
  expect((await pool().query("SELECT FROM pg_namespace WHERE nspname LIKE '%backup%'")).rowCount).toBe(0);

  const lost = `${folder}-lost`;
  renameSync(folder, lost);
  const fresh = await createHome();
  onTestFinished(fresh.remove);
  expect(await fresh.run(["restore", file])).toMatchObject({ exitCode: 0 });
  expect(existsSync(folder)).toBe(true);
  expect(await git(folder, "for-each-ref")).toBe(refs);
  expect(await git(folder, "status", "--short", "--branch")).toBe("## main");
  expect(readFileSync(join(folder, "MISSION.md"))).toEqual(readFileSync(join(lost, "MISSION.md")));
});
