import { statSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { pool } from "../db/pool";
import { prisma } from "../db/prisma";
import { deriveKey, generateKey, keyPath } from "./key";
import { forgetKnownSecrets, knownSecrets, SECRETS_CHANNEL } from "./known-secrets";
import { seal, unseal } from "./seal";
import { deleteSecret, getSecret, putSecret } from "./store";

useDatabase();
afterEach(() => vi.unstubAllEnvs());

test("a secret is stored sealed, under a key that only its user can read", async () => {
  await putSecret("model", "first-value-123");
  await putSecret("model", "sécond-value-456");
  expect(await getSecret("model")).toBe("sécond-value-456");
  expect(JSON.stringify(await prisma().secret.findMany())).not.toContain("value-456");
  expect(statSync(keyPath()).mode & 0o777).toBe(0o600);
  await deleteSecret("model");
  expect(await getSecret("model")).toBeNull();
});

test("altered text and another key are both refused, with the fix", () => {
  const sealed = seal("some text");
  expect(() => unseal(`${sealed.slice(0, -4)}AAAA`)).toThrow(/MILLWRIGHT_SECRET_KEY/);
  vi.stubEnv("MILLWRIGHT_SECRET_KEY", generateKey());
  expect(() => unseal(sealed)).toThrow(/another key/);
  vi.stubEnv("MILLWRIGHT_SECRET_KEY", "short");
  expect(() => seal("text")).toThrow(/at least 32 characters/);
});

test("each purpose has a steady key of its own", () => {
  expect(deriveKey("a")).toBe(deriveKey("a"));
  expect(deriveKey("a")).not.toBe(deriveKey("b"));
});

test("known secrets come from the table and the environment, but not placeholder words", async () => {
  vi.stubEnv("OPENAI_API_KEY", "from-the-environment-1");
  vi.stubEnv("OPENAI_COMPATIBLE_API_KEY", "ollama");
  await putSecret("forge", "stored-token-1");
  const known = await knownSecrets();
  expect(known).toEqual(
    expect.arrayContaining([
      "stored-token-1",
      "from-the-environment-1",
      new URL(process.env.DATABASE_URL ?? "").password,
    ]),
  );
  expect(known).not.toContain("ollama");
});

test("known secrets are cached until another process announces a change", async () => {
  await knownSecrets();
  await pool().query("INSERT INTO secrets VALUES ('other', $1, now())", [seal("from-elsewhere-1")]);
  await pool().query(`NOTIFY ${SECRETS_CHANNEL}`);
  await expect.poll(knownSecrets, { timeout: 20_000 }).toContain("from-elsewhere-1");
  expect(await knownSecrets()).toBe(await knownSecrets());
});

test("a lost key does not stop known secrets from loading", async () => {
  await putSecret("forge", "stored-token-2");
  vi.stubEnv("MILLWRIGHT_SECRET_KEY", generateKey());
  forgetKnownSecrets();
  expect(await knownSecrets()).not.toContain("stored-token-2");
});
