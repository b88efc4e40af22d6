import {
  copyFileSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { withInstance } from "@/cli/instance/with-instance";
import { byRole } from "@/demo/scripted-model/by-role";
import { closeDatabase } from "@/server/platform/db/close-database";
import { pool } from "@/server/platform/db/pool";
import { generateKey, keyPath, secretKeys } from "@/server/platform/secrets/key";
import { getSecret, putSecret } from "@/server/platform/secrets/store";
import { useDatabase } from "./support/database";
import { createHome, runCli } from "./support/instance";
import { homeWithModel } from "./support/run-brief";

useDatabase();
const folder = mkdtempSync(join(tmpdir(), "millwright-operations-"));
afterAll(() => rmSync(folder, { recursive: true }));

const here = (args, env = {}) =>
  runCli(args, { home: process.env.MILLWRIGHT_HOME, env: { DATABASE_URL: process.env.DATABASE_URL, ...env } });
const refusal = (message) => ({ exitCode: 1, stdout: "", stderr: expect.stringMatching(message) });

function stubEnv(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe("backup and restore", () => {
  const file = join(folder, "a backup.dump");

  test("a backup is private, and never replaces a file", async () => {
    await putSecret("model-key", "dummy-model-key-1");
    await pool().query(`INSERT INTO "User" (id, email, name, role) VALUES ('u', 'zoe@example.com', 'Zoë', 'owner')`);
    expect(await here(["backup", file])).toMatchObject({ exitCode: 0 });
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(await here(["backup", file])).toEqual(refusal(/already exists/));
  });

  test("a restore never replaces data", async () => {
    expect(await here(["restore", file])).toEqual(refusal(/holds data/));
  });

  test("a backup that is cut short changes nothing, and the whole one then loads", async () => {
    const started = await createHome();
    onTestFinished(started.remove);
    const cut = join(folder, "cut.dump");
    writeFileSync(cut, readFileSync(file).subarray(0, -20));
    expect(await started.run(["restore", cut])).toEqual(refusal(/^[^\n]*end of file[^\n]*$/));
    expect(await started.run(["restore", file])).toMatchObject({ exitCode: 0 });
  });

  test("a new home gets the rows back, and the secrets once it has the key", async () => {
    const home = join(folder, "new home");
    const restored = await runCli(["restore", file], { home, env: { HOME: folder } });
    expect(restored).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/does not open model-key/) });
    expect(existsSync(join(home, "postgres/data/postmaster.pid"))).toBe(false);

    copyFileSync(keyPath(), join(home, "secret-key"));
    await closeDatabase();
    stubEnv({ MILLWRIGHT_HOME: home, DATABASE_URL: undefined });
    await withInstance({ worker: false }, async () => {
      expect((await pool().query(`SELECT name, current_database() FROM "User"`)).rows).toEqual([
        { name: "Zoë", current_database: "postgres" },
      ]);
      expect(await getSecret("model-key")).toBe("dummy-model-key-1");
    });
    expect(readdirSync(folder).filter((name) => name.endsWith(".partial"))).toEqual([]);
  });
});

test("after a rotation the new key alone opens the secrets, and the old one does not", async () => {
  await putSecret("model-key", "dummy-model-key-2");
  const [old] = secretKeys();
  await pool().query(`INSERT INTO "Worker" VALUES ('w', 'elsewhere', 1, '', now(), now() + '1 hour', 0, 0, 1, '{}')`);
  expect(await here(["rotate-key"])).toEqual(refusal(/worker on elsewhere/));
  await pool().query(`DELETE FROM "Worker"`);
  expect(await here(["rotate-key"])).toMatchObject({ exitCode: 0 });
  const [fresh, kept] = secretKeys();
  expect(kept).toBe(old);
  stubEnv({ MILLWRIGHT_SECRET_KEY: old });
  await expect(getSecret("model-key")).rejects.toThrow(/another key/);

  expect(await here(["rotate-key"], { MILLWRIGHT_SECRET_KEY: fresh })).toEqual(refusal(/NEW,OLD/));
  const next = generateKey();
  expect(await here(["rotate-key"], { MILLWRIGHT_SECRET_KEY: `${next},${fresh}` })).toMatchObject({ exitCode: 0 });
  stubEnv({ MILLWRIGHT_SECRET_KEY: next });
  expect(await getSecret("model-key")).toBe("dummy-model-key-2");
});

test("models lists each connection's models with a proposal, and one that fails hides no other", async () => {
  const { model, home } = await homeWithModel(byRole({}));
  const { exitCode, stdout } = await home.run(["models"], { env: { ...model.env("mistral"), MISTRAL_API_KEY: "" } });
  expect(stdout).toMatch(/^anthropic:scripted +2026-06-01 +200,000 +64,000 .*thinks$/m);
  expect(stdout).toMatch(/Proposed:\n +default +anthropic:scripted\n\nmistral has no API key/);
  expect(exitCode).toBe(1);
});

describe("doctor", () => {
  test("passes here, and says how to set a model", async () => {
    const { exitCode, stdout } = await runCli(["doctor"]);
    expect(stdout).toMatch(/ok +sandbox.*\nok +Postgres.*\nwarn +model .*MILLWRIGHT_MODEL/);
    expect(exitCode).toBe(0);
  });

  test("gives each failure its fix", async () => {
    const { exitCode, stdout } = await runCli(["doctor"], { env: { PATH: folder, MILLWRIGHT_MODEL: "anthropic:any" } });
    expect(stdout).toMatch(/FAIL +git .*install/);
    expect(stdout).toMatch(/FAIL +model .*ANTHROPIC_API_KEY/);
    expect(exitCode).toBe(1);
  });
});

test("a wrong database or home gets one line, without the password", async () => {
  const url = Object.assign(new URL(process.env.DATABASE_URL), { password: "wrong-password-1" }).href;
  const wrong = await here(["rotate-key"], { DATABASE_URL: url });
  expect(wrong).toEqual(refusal(/^Cannot use the database that DATABASE_URL names: password[^\n]*$/));
  expect(wrong.stderr).not.toContain("wrong-password-1");
  expect(await here(["rotate-key"], { DATABASE_URL: "nonsense" })).toEqual(refusal(/must look like postgresql:/));
  expect(await here(["rotate-key"], { MILLWRIGHT_HOME: keyPath() })).toEqual(refusal(/^Cannot write in [^\n]*$/));
});
