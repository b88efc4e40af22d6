import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { PROVIDERS } from "@/server/core/models/providers";
import { testModel } from "../test-model";
import { checkName, explainUnknownName, knownFacts } from "./known-facts";
import { listModels } from "./list-models";
import { openModel, windowOf } from "./open-model";

async function scripted(catalogue) {
  const model = await startScriptedModel(() => ({ text: "Unused." }), { catalogue });
  onTestFinished(() => model.close());
  return model;
}

/** `answer` gives a page, or a status with its text. */
async function serve(provider, answer) {
  const asked = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://server");
    asked.push(url.pathname);
    const page = (await answer(url)) ?? [404, "Not found"];
    const [status, text] = typeof page[0] === "number" ? page : [200, JSON.stringify(page)];
    response.writeHead(status).end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  return { asked, access: { id: `${provider}:one`, apiKey: "the-key-123", baseUrl } };
}

const namesOf = (models) => models.map(({ name }) => name);
const WITHOUT_WINDOWS = ["openai", "bedrock", "vertex", "azure", "openai-compatible"];

test.each(PROVIDERS.filter((provider) => !WITHOUT_WINDOWS.includes(provider)))(
  "on %s, a model that no price list has gets its real window before the first call",
  async (provider) => {
    const name = provider === "openrouter" ? "maker/brand-new" : "brand-new";
    const server = await scripted([{ name, window: 48_000 }]);
    expect(windowOf(await openModel(server.access(provider, { name })))).toBe(48_000);
    expect([server.requests, server.refusals]).toEqual([[], []]);
  },
);

test.each(WITHOUT_WINDOWS.filter((provider) => provider !== "vertex"))("%s lists its names", async (provider) => {
  const server = await scripted([{ name: "brand-new" }]);
  expect(namesOf(await listModels(server.access(provider)))).toEqual(["brand-new"]);
});

test.each(PROVIDERS.filter((provider) => !["vertex", "llama-cpp"].includes(provider)))(
  "when %s does not find a model, the reason names those that exist",
  async (provider) => {
    const maker = provider === "openrouter" ? "maker/" : "";
    const server = await scripted([{ name: `${maker}small` }, { name: `${maker}large-2` }]);
    const result = await testModel(server.access(provider, { name: `${maker}large-1` }));
    expect(result.reason).toContain(`nearest first: ${provider}:${maker}large-2`);
  },
);

test("Ollama's window is the one that it runs with, also behind openai-compatible", async () => {
  let isLoaded = false;
  const { access } = await serve("openai-compatible", ({ pathname }) => {
    isLoaded ||= pathname === "/api/generate";
    return {
      "/v1/models": { data: [{ id: "one:latest", owned_by: "library" }] },
      "/api/tags": { models: [{ name: "one:latest" }] },
      "/api/show": { model_info: { "general.architecture": "x", "x.context_length": 131_072 } },
      "/api/ps": { models: isLoaded ? [{ name: "one:latest", context_length: 4_096 }] : [] },
    }[pathname];
  });
  const compatible = { ...access, baseUrl: `${access.baseUrl}/v1` };
  expect([(await listModels(compatible))[0].facts.window, isLoaded]).toEqual([undefined, false]);
  expect((await knownFacts(compatible)).window).toBe(4_096);
});

test("Anthropic's abilities and retirements are read, and an unknown name is answered with those that exist", async () => {
  const server = await scripted([
    { name: "new", thinking: "effort", alwaysThinks: true },
    { name: "older", thinking: "budget", seesImages: false, released: "2025-01-01" },
    { name: "oldest", retired: true },
  ]);
  const access = (name) => server.access("anthropic", { name });
  expect(await knownFacts(access("new"))).toMatchObject({
    thinking: "effort",
    efforts: ["low", "medium", "high", "max"],
  });
  expect(await knownFacts(access("older"))).toMatchObject({ thinking: "budget", seesImages: false });
  expect(await explainUnknownName(access("oldest"))).toBe(
    "anthropic:oldest is retired. These exist, nearest first: anthropic:older, anthropic:new.",
  );
});

test("Vertex's two publishers are read page by page, without what cannot chat", async () => {
  const entry = (maker, name, more = {}) => ({ name: `publishers/${maker}/models/${name}`, ...more });
  const { access } = await serve("vertex", ({ pathname, searchParams }) => {
    if (pathname.includes("anthropic"))
      return { publisherModels: [entry("anthropic", "one", { versionId: "20261001" })] };
    if (searchParams.has("pageToken"))
      return { publisherModels: [entry("google", "two", { launchStage: "PUBLIC_PREVIEW" })] };
    const others = [
      entry("google", "text-embedding-9"),
      entry("google", "open", { openSourceCategory: "GOOGLE_OWNED_OSS" }),
    ];
    return { publisherModels: others, nextPageToken: "next" };
  });
  expect(await listModels(access)).toEqual([
    { name: "two", stage: "preview", facts: { maker: "google" } },
    { name: "one@20261001", facts: { maker: "anthropic" } },
  ]);
  expect(await knownFacts(access)).toEqual({ maker: "anthropic" });
});

test("a deployment, and an account's own profile, get the facts of the model behind them", async () => {
  const azure = await serve("azure", () => ({
    data: [
      { id: "prod", model: "gpt-5.2" },
      { id: "e", model: "text-embedding-3" },
    ],
  }));
  expect(await listModels(azure.access)).toMatchObject([
    { name: "prod", basedOn: "gpt-5.2", price: { outputPerMillion: 14 }, facts: { window: 400_000 } },
  ]);
  const arn = "arn:aws:bedrock:us-east-1:1:application-inference-profile/a1";
  const profile = {
    inferenceProfileId: "a1",
    inferenceProfileArn: arn,
    type: "APPLICATION",
    models: [{ modelArn: "arn/anthropic.x" }],
  };
  const bedrock = await serve("bedrock", ({ searchParams }) =>
    searchParams.get("type") === "APPLICATION" ? { inferenceProfileSummaries: [profile] } : [403, "Not authorized"],
  );
  expect(await knownFacts({ ...bedrock.access, id: `bedrock:${arn}` })).toEqual({ maker: "anthropic" });
});

test("OpenAI's list keeps what can chat, with models that are newer than the price list or the account's own", async () => {
  const entry = (id, date, owned_by = "system") => ({ id, owned_by, created: Date.parse(date) / 1000 });
  const data = [
    entry("brand-new", "2026-12-01"),
    entry("gpt-6-sol", "2026-09-01"),
    entry("recent", "2026-08-01"),
    entry("sora-2", "2025-10-01"),
    entry("tuned", "2025-01-01", "a-team"),
    entry("dall-e-3", "2023-10-01"),
    entry("whisper-1", "2023-02-01", "openai-internal"),
  ];
  const { access } = await serve("openai", () => ({ data }));
  expect(namesOf(await listModels(access))).toEqual(["brand-new", "gpt-6-sol", "recent", "tuned"]);
});

test("OpenRouter's routes for batches are left out, also behind a gateway that has only the public list", async () => {
  const data = ["a/one", "a/one:batch", "a/one:free"].map((id) => ({ id }));
  const { access } = await serve("openrouter", ({ pathname }) => (pathname === "/models" ? { data } : null));
  expect(namesOf(await listModels(access))).toEqual(["a/one", "a/one:free"]);
});

test.each(["openrouter", "llama-cpp"])("%s lists to anyone, but a wrong key is still noticed", async (provider) => {
  const access = { ...(await scripted()).access(provider), apiKey: "a-wrong-key" };
  await expect(listModels(access)).rejects.toThrow(/refused the key/);
});

test("odd entries and fields are left out, and the rest of the list is kept", async () => {
  const data = [
    null,
    { id: 7 },
    { id: "two\nlines" },
    { id: "one", created: "soon", context_length: -1, pricing: { prompt: "-1" } },
  ];
  expect(await listModels((await serve("openai-compatible", () => data)).access)).toEqual([{ name: "one", facts: {} }]);
});

test.each([[[404, "No"]], [[403, "May not list"]], [[200, "<html>"]], [{ error: "Unexpected endpoint" }]])(
  "a server that answers %j has no list, which is no error",
  async (page) => expect(await listModels((await serve("openai-compatible", () => page)).access)).toBeNull(),
);

test.each([
  [() => [401, "Wrong key the-key-123"], /refused the key \(401: Wrong key \[\w+\]\)\. Enter.*OPENAI_API_KEY/],
  [() => [503, "Down"], /could not be listed \(503: Down\)/],
  [() => [200, " ".repeat(17 * 2 ** 20)], /over 16 MB/],
])("a list that fails names the cause (%#)", async (answer, message) => {
  await expect(listModels((await serve("openai", answer)).access)).rejects.toThrow(message);
});

test("a list that never ends, or never comes, is given up", async () => {
  let page = 0;
  const endless = await serve("google", () => ({ models: [{ name: `models/m${++page}` }], nextPageToken: `${page}` }));
  expect(await listModels(endless.access)).toHaveLength(20);
  const silent = await serve("openai", () => new Promise(() => undefined));
  await expect(listModels(silent.access, 10)).rejects.toThrow(/no answer in/);
});

test("callers share one list; a new one replaces what the old one gave, but not what a refusal taught", async () => {
  const data = [{ id: "one", max_model_len: 8_000, max_output_tokens: 4_000 }];
  const { access, asked } = await serve("vllm", () => ({ data }));
  const [facts] = await Promise.all([
    knownFacts(access),
    knownFacts(access),
    knownFacts({ ...access, id: "vllm:two" }),
  ]);
  expect([facts, asked.length]).toEqual([{ window: 8_000, outputLimit: 4_000 }, 1]);
  facts.outputLimit = 1_000;
  data.splice(0, 1, { id: "one", max_model_len: 64_000, max_output_tokens: 9_000 }, { id: "two" });
  expect(await checkName({ ...access, id: "vllm:two" })).toBeNull();
  expect(await knownFacts(access)).toEqual({ window: 64_000, outputLimit: 1_000 });
});

test("a failed list stops no call, and is asked for again before long", async () => {
  const pages = [[500, "Down"], { data: [{ id: "one", context_window: 9_000 }] }];
  const { access } = await serve("deepseek", () => pages.shift());
  expect([await knownFacts(access), await knownFacts(access), pages.length]).toEqual([{}, {}, 1]);
  const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 60_000);
  onTestFinished(() => later.mockRestore());
  await expect.poll(() => knownFacts(access)).toEqual({ window: 9_000 });
});
