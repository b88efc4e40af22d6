import { createVerify, generateKeyPairSync } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AwsV4Signer } from "aws4fetch";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { accessFromEnv } from "@/server/core/models/endpoint";
import { authorizedFetch } from "./authorized-fetch";

const home = mkdtempSync(join(tmpdir(), "millwright-sign-in-"));
const { privateKey, publicKey } = generateKeyPairSync("rsa", {
  modulusLength: 2048,
  privateKeyEncoding: { type: "pkcs8", format: "pem" },
  publicKeyEncoding: { type: "spki", format: "pem" },
});
/** The provider. It answers with the headers that it was sent. */
const provider = createServer((request, response) => {
  response.writeHead(request.url === "/refuse" ? 403 : 200).end(JSON.stringify(request.headers));
});
let address: string;
/** Google's and Microsoft's libraries ask for tokens with the global fetch. This one answers without the network. */
const tokenService = vi.fn();

beforeAll(async () => {
  await new Promise((resolve) => provider.listen(0, "127.0.0.1", resolve));
  address = `http://127.0.0.1:${provider.address().port}`;
});
beforeEach(() => {
  vi.stubEnv("HOME", home);
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  vi.stubEnv("METADATA_SERVER_DETECTION", "none");
  vi.stubGlobal("fetch", tokenService.mockReset());
  giveTokens();
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});
afterAll(() => {
  provider.close();
  rmSync(home, { recursive: true });
});

function giveTokens() {
  tokenService.mockImplementation(async () => {
    const expires_on = Math.floor(Date.now() / 1000) + 3600;
    const access_token = `dummy-token-${tokenService.mock.calls.length}`;
    return Response.json({ access_token, token_type: "Bearer", expires_in: 3600, expires_on });
  });
}

function fileWith(name, text) {
  writeFileSync(join(home, name), text);
  return join(home, name);
}

async function sent(id, env, { path = "/model", ...init } = {}) {
  const access = { ...accessFromEnv(id, env), baseUrl: address };
  return (await authorizedFetch(access)(address + path, init)).json();
}

const tokenRequest = () => {
  const [url, { body }] = tokenService.mock.lastCall;
  return { url: String(url), ...Object.fromEntries(new URLSearchParams(body)) };
};
const serviceAccount = (project_id, more) =>
  JSON.stringify({
    type: "service_account",
    project_id,
    client_email: "a@b.example",
    private_key: privateKey,
    ...more,
  });
const ACCESS_KEY = { AWS_REGION: "eu-west-1", AWS_ACCESS_KEY_ID: "DUMMYKEYID", AWS_SECRET_ACCESS_KEY: "dummy/secret" };
const entraApp = (client) => ({
  AZURE_TENANT_ID: "tenant",
  AZURE_CLIENT_ID: client,
  AZURE_CLIENT_SECRET: "dummy~secret",
});

test.each([
  ["bedrock:m", { ...ACCESS_KEY, AWS_BEARER_TOKEN_BEDROCK: "k" }, { authorization: "Bearer k" }],
  ["vertex:m", { GOOGLE_VERTEX_API_KEY: "k" }, { "x-goog-api-key": "k" }],
  ["azure:m", { ...entraApp("unused"), AZURE_API_KEY: "k" }, { "api-key": "k" }],
])("a key for %s comes before any other credential", async (id, env, headers) => {
  expect(await sent(id, env)).toMatchObject(headers);
  expect(tokenService).not.toHaveBeenCalled();
});

test.each([
  ["GET", undefined],
  ["POST", '{"text":"é"}'],
])("an access key signs a %s as it arrives", async (method, body) => {
  const path = "/model/maker.name-v1%3A0/converse?type=a";
  const init = { path, method, body, headers: { "X-Millwright-Role": "coder", authorization: "Bearer replaced" } };
  const headers = await sent("bedrock:m", { ...ACCESS_KEY, AWS_SESSION_TOKEN: "dummy-session" }, init);
  const again = new AwsV4Signer({
    ...{ url: address + path, method, body, headers: { "x-millwright-role": headers["x-millwright-role"] } },
    ...{ accessKeyId: "DUMMYKEYID", secretAccessKey: "dummy/secret", sessionToken: headers["x-amz-security-token"] },
    ...{ region: "eu-west-1", service: "bedrock", datetime: headers["x-amz-date"] },
  });
  expect(headers.authorization).toBe(await again.authHeader());
  expect(headers["x-amz-security-token"]).toBe("dummy-session");
});

test("with no AWS identity a person is needed, and a profile that is added then is found", async () => {
  vi.stubEnv("AWS_SHARED_CREDENTIALS_FILE", fileWith("credentials", ""));
  vi.stubEnv("AWS_CONFIG_FILE", fileWith("config", ""));
  vi.stubEnv("AWS_PROFILE", "team");
  await expect(sent("bedrock:m", { AWS_REGION: "us-east-2" })).rejects.toMatchObject({
    code: "unauthorized",
    message: expect.stringMatching(/could not sign in to Amazon Bedrock.*aws sso login.*AWS_BEARER_TOKEN_BEDROCK/),
  });
  fileWith("credentials", "[team]\r\naws_access_key_id = OFPROFILE\r\naws_secret_access_key = dummy-secret\r\n");
  const { authorization } = await sent("bedrock:m", { AWS_REGION: "us-east-2" });
  expect(authorization).toMatch(/Credential=OFPROFILE\/\d{8}\/us-east-2\/bedrock\//);
});

test("a service account signs its own token, keeps it, and signs another before it ends", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  // Nothing that a file names is read or called.
  const file = serviceAccount("own", {
    type: "external_account",
    token_uri: address,
    credential_source: { file: home },
  });
  const token = async () => (await sent("vertex:m", { GOOGLE_VERTEX_SERVICE_ACCOUNT: file })).authorization.slice(7);
  const first = await token();
  const [head, claims, signature] = first.split(".");
  expect(createVerify("RSA-SHA256").update(`${head}.${claims}`).verify(publicKey, signature, "base64url")).toBe(true);
  expect(JSON.parse(atob(claims))).toMatchObject({
    sub: "a@b.example",
    scope: expect.stringMatching(/cloud-platform$/),
  });
  vi.setSystemTime(Date.now() + 30 * 60_000);
  expect(await token()).toBe(first);
  vi.setSystemTime(Date.now() + 28 * 60_000);
  expect(await token()).not.toBe(first);
  expect(tokenService).not.toHaveBeenCalled();
});

test("application default credentials buy one token for calls at once, and another before it ends", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", fileWith("adc.json", serviceAccount("p", { quota_project_id: "pays" })));
  const call = () => sent("vertex:m", { GOOGLE_CLOUD_PROJECT: "default" });
  for (const headers of [...(await Promise.all([call(), call()])), await call()]) {
    expect(headers).toMatchObject({ authorization: "Bearer dummy-token-1", "x-goog-user-project": "pays" });
  }
  vi.setSystemTime(Date.now() + 58 * 60_000);
  expect((await call()).authorization).toBe("Bearer dummy-token-2");
});

test("an Entra app's secret goes to its tenant once, and only the token to the provider", async () => {
  await sent("azure:m", entraApp("app"));
  expect((await sent("azure:m", entraApp("app"))).authorization).toBe("Bearer dummy-token-1");
  expect(tokenRequest()).toMatchObject({
    url: expect.stringMatching(/^https:\/\/login\.microsoftonline\.com\/tenant\/oauth2\/v2\.0\/token/),
    client_secret: "dummy~secret",
    scope: "https://cognitiveservices.azure.com/.default",
  });
});

test("a workload identity shows the token in its file", async () => {
  vi.stubEnv("AZURE_FEDERATED_TOKEN_FILE", fileWith("federated", "dummy-assertion\n"));
  const { authorization } = await sent("azure:m", {
    AZURE_TENANT_ID: "tenant",
    AZURE_CLIENT_ID: "workload",
    AZURE_AUTHORITY_HOST: `${address}/`,
  });
  expect(tokenRequest().url).toContain(`${address}/tenant/oauth2/`);
  expect([authorization, tokenRequest().client_assertion]).toEqual(["Bearer dummy-token-1", "dummy-assertion"]);
});

test("a managed identity that has never answered needs a person, and one that has is only down", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  vi.stubEnv("IDENTITY_ENDPOINT", `${address}/identity`);
  vi.stubEnv("IDENTITY_HEADER", "dummy-header");
  tokenService.mockRejectedValue(new TypeError("fetch failed"));
  await expect(sent("azure:m", {})).rejects.toMatchObject({
    code: "unauthorized",
    message: expect.stringMatching(/managed or workload/),
  });
  giveTokens();
  expect((await sent("azure:m", {})).authorization).toBe("Bearer dummy-token-2");
  vi.setSystemTime(Date.now() + 2 * 60 * 60_000);
  tokenService.mockRejectedValue(new TypeError("fetch failed"));
  await expect(sent("azure:m", {})).rejects.toMatchObject({ code: "unavailable" });
});

test.each([
  [401, "unauthorized"],
  [503, "unavailable"],
])("a token service's %i is %s, and its words are shown without the secret", async (status, code) => {
  const said = { error: "invalid_client", error_description: "AADSTS7000215: dummy~secret is wrong" };
  tokenService.mockImplementation(async () => Response.json(said, { status }));
  const error = await sent("azure:m", entraApp(`fails-${status}`)).catch((thrown) => thrown);
  expect(error).toMatchObject({
    code,
    message: expect.stringMatching(/Azure OpenAI with the Entra app.*AADSTS7000215/),
  });
  expect(error.message).not.toContain("dummy~secret");
});

test.each([
  ["bedrock:m", { AWS_REGION: "us-east-1", AWS_ACCESS_KEY_ID: "half" }, /no secret access key/],
  ["vertex:m", { GOOGLE_CLOUD_PROJECT: "p", GOOGLE_VERTEX_SERVICE_ACCOUNT: "key.json" }, /cannot be read/],
  ["azure:m", { AZURE_CLIENT_SECRET: "half" }, /no tenant ID/],
])("half of an account for %s is refused, and the machine's identity does not stand in", async (id, env, message) => {
  vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", fileWith("machine.json", serviceAccount("machine")));
  await expect(sent(id, env)).rejects.toThrow(message);
  expect(tokenService).not.toHaveBeenCalled();
});

test("an error that quotes the request loses its token", async () => {
  const refused = { path: "/refuse" };
  const aws = await sent("bedrock:m", { ...ACCESS_KEY, AWS_SESSION_TOKEN: "dummy-session" }, refused);
  expect(aws["x-amz-security-token"]).toBe("[redacted]");
  expect((await sent("azure:m", entraApp("quoted"), refused)).authorization).toBe("Bearer [redacted]");
});

test("a compatible server at a cloud's address is not sent the machine's identity", async () => {
  const access = accessFromEnv("openai-compatible:m", { OPENAI_COMPATIBLE_BASE_URL: "https://a.openai.azure.com" });
  expect(await (await authorizedFetch(access)(address)).json()).not.toHaveProperty("authorization");
  expect(tokenService).not.toHaveBeenCalled();
});
