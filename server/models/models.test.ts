import { beforeEach, expect, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { local } from "@/e2e/support/people";
import { parseConnection } from "@/server/core/models/endpoint";
import { pool } from "@/server/platform/db/pool";
import { heldSecrets } from "@/server/platform/secrets/held-secrets";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { putSecret } from "@/server/platform/secrets/store";
import { setSetting } from "@/server/platform/settings/change-setting";
import { listConnections, savedConnections } from "./connections";
import { modelAccess } from "./model-access";
import { readModelSettings } from "./model-settings";

useDatabase();
beforeEach(async () => {
  vi.unstubAllEnvs();
  for (const saved of await savedConnections())
    await local.models.connect({ ...parseConnection(saved), baseUrl: null });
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

const stubEnv = (variables) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
};
const PRIVATE_KEY = "-----BEGIN PRIVATE KEY-----\ndummy-first-line-of-a-key\n-----END PRIVATE KEY-----\n";
const ACCOUNT = { project_id: "from-file", client_email: "a@b.example", private_key: PRIVATE_KEY, token_uri: THERE };
const serviceAccount = `\uFEFF${JSON.stringify(ACCOUNT, null, 2).replaceAll("\n", "\r\n")}\r\n`;
const ACCESS_KEY = { region: "eu-west-1", accessKeyId: "dummy-key-id-1", secretAccessKey: "dummy-secret-key-1" };

test("a provider has any number of connections, each with its own address, key and limits", async () => {
  stubEnv({ OPENAI_COMPATIBLE_BASE_URL_GPU_BOX: HERE, MISTRAL_API_KEY: "k", OPENAI_API_KEY_FILE: "/run/key" });
  stubEnv({ AWS_REGION: "us-east-1", AWS_ACCESS_KEY_ID: "for-other-work", DEEPSEEK_API_KEY: " " });
  await local.models.connect({ provider: "openai-compatible", baseUrl: HERE, apiKey: "first-key" });
  await local.models.connect({ provider: "openai-compatible", label: " Lab ", baseUrl: THERE, apiKey: "second-key" });
  const labelled = ["", "/lab", "/gpu-box"].map((label) => `openai-compatible${label}`);
  expect(await listConnections()).toEqual([labelled[0], labelled[1], "mistral", labelled[2]]);
  expect(await Promise.all(labelled.map((connection) => modelAccess(`${connection}:a:b`)))).toEqual([
    { id: "openai-compatible:a:b", baseUrl: HERE, apiKey: "first-key" },
    { id: "openai-compatible/lab:a:b", baseUrl: THERE, apiKey: "second-key" },
    { id: "openai-compatible/gpu-box:a:b", baseUrl: HERE },
  ]);
  await local.models.save({ limits: { "OpenAI-compatible/Lab": { concurrency: 1 } } });
  expect((await readModelSettings()).limits).toEqual({ "openai-compatible/lab": { concurrency: 1 } });
  await expect(local.models.connect({ provider: "ollama", label: "my box" })).rejects.toThrow(/A label starts with/);
});

test("a connection is read as release 0.1.0 stored it", async () => {
  const baseUrl = "https://api.mistral.ai/v1";
  await setSetting({ actor: { id: "local", name: "Local" }, key: "provider.openai-compatible", value: baseUrl });
  await putSecret(`model-key:openai-compatible:${baseUrl}`, "key-of-0.1.0");
  const shown = { address: baseUrl, key: "stored" };
  await local.models.connect({ provider: "openai-compatible", baseUrl, shown });
  expect(await modelAccess("openai-compatible:m")).toMatchObject({ baseUrl, apiKey: "key-of-0.1.0" });
});

test("a cloud's credential is kept by an edit, replaced whole by a new one, and dropped by a move", async () => {
  const connect = (form) => local.models.connect({ provider: "bedrock", ...form });
  await connect({ cloud: { ...ACCESS_KEY, sessionToken: "dummy-session-1" } });
  await connect({ cloud: { region: "eu-west-1", accessKeyId: "" } });
  expect((await modelAccess("bedrock:m")).cloud).toEqual({ ...ACCESS_KEY, sessionToken: "dummy-session-1" });
  await connect({ cloud: { region: "eu-west-1" }, apiKey: "a-bearer-key" });
  expect(await modelAccess("bedrock:m")).toEqual({
    id: "bedrock:m",
    apiKey: "a-bearer-key",
    cloud: { region: "eu-west-1" },
  });
  for (const change of [{ cloud: { region: "us-east-1" } }, { cloud: { region: "eu-west-1" }, forgetKey: true }]) {
    await connect({ cloud: ACCESS_KEY });
    await connect(change);
    expect(await modelAccess("bedrock:m")).toEqual({ id: "bedrock:m", cloud: change.cloud, mayUseIdentity: true });
    expect(await knownSecrets()).not.toContain(ACCESS_KEY.secretAccessKey);
  }
});

test("of a service account, only its name, its project and its key are kept", async () => {
  await local.models.connect({ provider: "vertex", cloud: { serviceAccount } });
  await local.models.connect({ provider: "vertex", cloud: { project: "chosen" } });
  const { cloud } = await modelAccess("vertex:m");
  expect(cloud).toEqual({ project: "chosen", clientEmail: "a@b.example", privateKey: PRIVATE_KEY });
});

test("a cloud's secrets are known to the redactor, and neither shown nor stored in the clear", async () => {
  const app = { tenantId: crypto.randomUUID(), clientId: crypto.randomUUID(), clientSecret: "dummy-client-secret" };
  await local.models.connect({ provider: "bedrock", cloud: ACCESS_KEY });
  await local.models.connect({ provider: "vertex", cloud: { serviceAccount } });
  await local.models.connect({ provider: "azure", baseUrl: HERE, cloud: app });
  expect((await modelAccess("azure:m")).cloud).toEqual(app);
  const secrets = [ACCESS_KEY.accessKeyId, ACCESS_KEY.secretAccessKey, PRIVATE_KEY, app.clientSecret];
  expect(await knownSecrets()).toEqual(expect.arrayContaining(secrets));
  stubEnv({ AWS_SESSION_TOKEN_EU: "dummy-in-env-1", AWS_REGION_EU: "eu-central-1", GEMINI_API_KEY: "dummy-in-env-2" });
  stubEnv({ GOOGLE_VERTEX_SERVICE_ACCOUNT_EU: serviceAccount.replace("first", "other") });
  const inEnv = ["dummy-in-env-1", "dummy-in-env-2", PRIVATE_KEY.replace("first", "other")];
  expect(heldSecrets()).toEqual(expect.arrayContaining(inEnv));
  expect(heldSecrets()).not.toContain("eu-central-1");
  const { rows } = await pool().query(`SELECT e::text FROM "Event" e UNION SELECT t::text FROM "Setting" t`);
  expect(JSON.stringify([rows, await local.models.settings()])).not.toMatch(/dummy-|\[redacted/);
});

test("the machine's identity and the environment's account go only to the vendor, or to the environment's address", async () => {
  stubEnv({ AZURE_TENANT_ID: "t", AZURE_CLIENT_ID: "c", AZURE_CLIENT_SECRET: "dummy-in-env" });
  stubEnv({ AZURE_OPENAI_ENDPOINT: HERE, AZURE_API_KEY: "key-for-here" });
  for (const baseUrl of [THERE, "http://a.openai.azure.com", "https://a.openai.azure.com.there.example"]) {
    await expect(local.models.connect({ provider: "azure", baseUrl })).rejects.toThrow(/no credential for/);
  }
  const bedrock = { provider: "bedrock", baseUrl: THERE, cloud: { region: "us-east-1" } };
  await expect(local.models.connect(bedrock)).rejects.toThrow(/identity goes only to the vendor/);
  await local.models.connect({ provider: "azure", baseUrl: "https://a.openai.azure.com" });
  expect(await modelAccess("azure:m")).toMatchObject({ apiKey: undefined, cloud: { clientSecret: "dummy-in-env" } });
  await local.models.connect({ provider: "azure", baseUrl: HERE });
  expect((await modelAccess("azure:m")).apiKey).toBe("key-for-here");
});

test.each([
  ["bedrock", {}, /bedrock has no region/],
  ["bedrock", { region: "there.example/" }, /region of bedrock must look like us-east-1/],
  ["bedrock", { region: "us-east-1", accessKeyId: "half" }, /no secret access key/],
  ["bedrock", { ...ACCESS_KEY, sessionToken: "two\nlines" }, /session token of bedrock holds a stray/],
  ["bedrock", { project: "p" }, /no setting called project/],
  ["vertex", {}, /vertex has no project/],
  ["vertex", { project: "../other" }, /project of vertex must look like/],
  ["vertex", { project: "p", location: "there.example#-" }, /location of vertex must look like/],
  ["vertex", { serviceAccount: '{"type":"external_account"}' }, /service account of vertex cannot be read/],
  ["vertex", { serviceAccount: serviceAccount.slice(0, -9) }, /service account of vertex cannot be read/],
  ["azure", { authorityHost: THERE }, /no setting called authorityHost/],
  ["azure", {}, /azure has no server address/],
  ["azure", { tenantId: "a/b", clientId: "c", clientSecret: "s" }, /tenant ID of azure must look like/],
])("%s refuses the settings %j", async (provider, cloud, message) => {
  await expect(local.models.connect({ provider, cloud })).rejects.toThrow(message);
  expect(await savedConnections()).toEqual([]);
});

test.each(["here.example", "ftp://here.example", "https://me:pw@here.example", "https://here.example/?key=1"])(
  "%s is refused as an address",
  async (baseUrl) => {
    await expect(local.models.connect({ provider: "openai-compatible", baseUrl })).rejects.toThrow(/address/);
  },
);

test("a variable that may be for other work connects nothing, so no page sends it anywhere", async () => {
  stubEnv({ OPENAI_API_KEY_GATEWAY: "k", OLLAMA_API_KEY: "k", GOOGLE_API_KEY: "k", AZURE_OPENAI_ENDPOINT: HERE });
  const chosen = async () =>
    (await local.models.settings()).connections.flatMap(({ connection, isChosen }) => (isChosen ? connection : []));
  expect(await chosen()).toEqual([]);
  vi.stubEnv("MILLWRIGHT_MODEL", "openai/gateway:m");
  expect(await chosen()).toEqual(["openai/gateway"]);
});

test.each(["large-2", "nobody:large-2"])("Settings opens after a pick, though MILLWRIGHT_MODEL is %s", async (id) => {
  await setSetting({
    actor: { id: "local", name: "Local" },
    key: "picked-model",
    value: { id: "vllm:m", address: "" },
  });
  vi.stubEnv("MILLWRIGHT_MODEL", id);
  expect(await local.models.settings()).toMatchObject({ fromEnv: id, picked: null });
});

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
    efforts: {},
    prices: { "openai:m": { inputPerMillion: 0, outputPerMillion: 2 } },
    limits: { openai: { concurrency: 2 } },
  });
  await local.models.save({ default: "openai:chosen" });
  expect((await readModelSettings()).default).toBe("openai:chosen");
});
