import { beforeEach, expect, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { local } from "@/e2e/support/people";
import { PROVIDER_VARIABLES, PROVIDERS } from "@/server/core/models/providers";
import { pool } from "@/server/platform/db/pool";
import { modelAccess } from "./model-access";
import { readModelSettings } from "./model-settings";

useDatabase();
beforeEach(async () => {
  for (const name of ["MILLWRIGHT_MODEL", ...PROVIDER_VARIABLES]) vi.stubEnv(name, undefined);
  for (const provider of PROVIDERS) await local.models.connect({ provider, baseUrl: null });
});

const [HERE, THERE] = ["https://here.example/v1", "https://there.example/v1"];

test("settings come before the environment, and disconnecting goes back to it", async () => {
  await expect(modelAccess("openai:m")).rejects.toThrow(/no API key.*OPENAI_API_KEY/);
  await expect(modelAccess("openai-compatible:m")).rejects.toThrow(/no server address/);
  vi.stubEnv("OPENAI_API_KEY", "key-from-env");
  await local.models.connect({ provider: "openai", baseUrl: `${HERE}/`, apiKey: " key-from-settings\r\n" });
  expect(await modelAccess("OpenAI:m")).toEqual({ id: "openai:m", apiKey: "key-from-settings", baseUrl: HERE });
  await local.models.connect({ provider: "openai", baseUrl: null });
  expect(await modelAccess("openai:m")).toEqual({ id: "openai:m", apiKey: "key-from-env" });
});

test("a key is neither shown, logged nor stored in the clear", async () => {
  await local.models.connect({ provider: "anthropic", baseUrl: HERE, apiKey: "plain-marker-value" });
  const { rows } = await pool().query(
    `SELECT s::text FROM secrets s UNION SELECT e::text FROM "Event" e UNION SELECT t::text FROM "Setting" t`,
  );
  expect(JSON.stringify([rows, await local.models.settings()])).not.toContain("plain-marker-value");
});

test("a stored key does not follow a change of address", async () => {
  for (const provider of ["openai", "openai-compatible"])
    await local.models.connect({ provider, baseUrl: HERE, apiKey: "key-for-here" });
  await expect(local.models.connect({ provider: "openai", baseUrl: THERE })).rejects.toThrow(
    /Enter the API key for https:\/\/there/,
  );
  await local.models.connect({ provider: "openai", baseUrl: HERE, apiKey: "" });
  expect(await modelAccess("openai:m")).toMatchObject({ baseUrl: HERE, apiKey: "key-for-here" });
  await local.models.connect({ provider: "openai-compatible", baseUrl: THERE });
  expect(await modelAccess("openai-compatible:m")).toEqual({ id: "openai-compatible:m", baseUrl: THERE });
});

test("the environment's key goes only to the environment's address", async () => {
  vi.stubEnv("OPENAI_COMPATIBLE_API_KEY", "key-from-env");
  vi.stubEnv("OPENAI_COMPATIBLE_BASE_URL", `${HERE}/`);
  await local.models.connect({ provider: "openai-compatible", baseUrl: THERE });
  expect((await modelAccess("openai-compatible:m")).apiKey).toBeUndefined();
  await local.models.connect({ provider: "openai-compatible", baseUrl: HERE });
  expect((await modelAccess("openai-compatible:m")).apiKey).toBe("key-from-env");
});

test.each(["here.example", "ftp://here.example", "https://me:pw@here.example", "https://here.example/?key=1"])(
  "%s is refused as an address",
  async (baseUrl) => {
    await expect(local.models.connect({ provider: "openai-compatible", baseUrl })).rejects.toThrow(/address/);
  },
);

test("each change keeps the rest, and a second opinion starts in shadow", async () => {
  vi.stubEnv("MILLWRIGHT_MODEL", "openai:from-env");
  await local.models.save({ judges: [{ model: "Anthropic: judge" }], limits: { openai: { concurrency: 2 } } });
  await local.models.save({ prices: { "OpenAI:m": { inputPerMillion: 0, outputPerMillion: 2 } } });
  await expect(local.models.save({ default: "gpt" })).rejects.toThrow(/"gpt" is not a model/);
  await expect(local.models.save({ judges: [{ model: "openai:a" }, { model: "openai:a" }] })).rejects.toThrow(
    /already/,
  );
  expect(await readModelSettings()).toEqual({
    default: "openai:from-env",
    roles: {},
    stronger: null,
    judges: [{ model: "anthropic:judge", promoted: false }],
    prices: { "openai:m": { inputPerMillion: 0, outputPerMillion: 2 } },
    limits: { openai: { concurrency: 2 } },
  });
  await local.models.save({ default: "openai:chosen" });
  expect((await readModelSettings()).default).toBe("openai:chosen");
});
