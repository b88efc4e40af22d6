import { createSign } from "node:crypto";
import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { FetchHttpHandler } from "@smithy/fetch-http-handler";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openCatalogue } from "./catalogue";
import { IMITATED } from "./providers/imitated";
import { startScriptedModel } from "./start-scripted-model";

const MINUTE = 60_000;
const NOVA = "scripted";
const CLAUDE = "us.anthropic.claude-scripted-v1:0";
const schema = { type: "object", properties: { path: { type: "string" } } };
const reading = { calls: [{ tool: "read", input: { path: "a" } }] };
const tokens = (count) => "word".repeat(count);
const text = (text, ttl?) => ({ type: "text", text, ...(ttl && { cache_control: { type: "ephemeral", ttl } }) });
const user = (...content) => ({ role: "user", content });
const assistant = (...content) => ({ role: "assistant", content });

function jwt({ client_email, private_key }, claims) {
  const iat = Math.floor(Date.now() / 1000);
  const parts = [{ alg: "RS256" }, { iss: client_email, sub: client_email, iat, exp: iat + 3600, ...claims }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${createSign("RSA-SHA256").update(signed).sign(private_key, "base64url")}`;
}

async function start(script = () => reading, options = {}) {
  const model = await startScriptedModel(script, options);
  onTestFinished(() => model.close());
  const { url, apiKey } = model;
  const keys = { "x-api-key": apiKey, "x-goog-api-key": apiKey, authorization: `Bearer ${apiKey}` };
  async function send(path, body?, headers = {}) {
    const response = await fetch(url + path, {
      method: body ? "POST" : "GET",
      headers: { ...keys, "anthropic-version": "2023-06-01", ...headers },
      body: body instanceof URLSearchParams ? body : JSON.stringify(body),
    });
    const raw = await response.text();
    return { status: response.status, raw, json: raw.startsWith("{") ? JSON.parse(raw) : undefined };
  }
  const account = () => JSON.parse(model.access("vertex", { identity: true }).cloud.serviceAccount);
  const signedIn = () => ({ authorization: `Bearer ${jwt(account(), { aud: "https://aiplatform.googleapis.com/" })}` });
  const vertex = "/vertex/v1/projects/scripted-project/locations/global/publishers";
  const ways = {
    anthropic: ({ name = "scripted", headers, ...body }) => send("/v1/messages", { model: name, ...body }, headers),
    vertexClaude: ({ name = "claude-scripted", ...body }) =>
      send(
        `${vertex}/anthropic/models/${name}:rawPredict`,
        { anthropic_version: "vertex-2023-10-16", ...body },
        signedIn(),
      ),
    google: ({ name = "scripted", ...body }) => send(`/google/v1beta/models/${name}:generateContent`, body),
    vertex: ({ name = "scripted", ...body }) => send(`${vertex}/google/models/${name}:generateContent`, body),
    bedrock: ({ name = NOVA, ...body }) => send(`/bedrock/model/${encodeURIComponent(name)}/converse`, body),
  };
  return { model, send, account, signedIn, ...ways };
}

const use = { type: "tool_use", id: "a", name: "read", input: {} };
const result = { type: "tool_result", tool_use_id: "a", content: "Read." };
const forged = { type: "thinking", thinking: "Hm.", signature: "forged" };
const budget = { type: "enabled", budget_tokens: 1024 };
const tool = { name: "read", input_schema: schema };
const round = (said = [use], answered = [result]) => ({
  messages: [user(text("Go.")), assistant(...said), user(...answered)],
});
const showing = (data) => ({
  messages: [user({ type: "image", source: { type: "base64", media_type: "image/png", data } })],
});
/** The header of an image of 1 by 8,001 pixels. */
const tallPng = Buffer.from("89504e470d0a1a0a0000000d494844520000000100001f41", "hex").toString("base64");
const messages = { max_tokens: 2000, system: "😀 \\ud83d", tools: [tool], ...round() };

const functionCall = { functionCall: { name: "read", args: {} }, thoughtSignature: "skip_thought_signature_validator" };
const functionResponse = { functionResponse: { name: "read", response: { output: "Read." } } };
const said = (role, ...parts) => ({ role, parts });
const go = said("user", { text: "Go." });
const turn = (call = functionCall, ...after) => ({
  contents: [go, said("model", call), said("user", functionResponse, ...after)],
});
const declaring = (declaration) => ({ tools: [{ functionDeclarations: [{ name: "read", ...declaration }] }] });
const thinking = (thinkingConfig) => ({ generationConfig: { thinkingConfig } });
const gemini = { ...turn(), ...declaring({ parameters: schema }) };

const toolUse = { toolUse: { toolUseId: "a", name: "read", input: {} } };
const toolResult = { toolResult: { toolUseId: "a", content: [{ text: "Read." }] } };
const point = (ttl?) => ({ cachePoint: { type: "default", ttl } });
const exchange = (said = [toolUse], answered = [toolResult]) => ({
  messages: [user({ text: "Go." }), assistant(...said), user(...answered)],
});
const converse = {
  toolConfig: { tools: [{ toolSpec: { name: "read", inputSchema: { json: schema } } }] },
  ...exchange(),
};
const effort = (maxReasoningEffort) => ({
  additionalModelRequestFields: { reasoningConfig: { type: "enabled", maxReasoningEffort } },
});

const GOOD = { anthropic: messages, vertexClaude: messages, google: gemini, vertex: gemini, bedrock: converse };
const tooLong = tokens(200_001);

/** By way of calling and by rule, changes that each spoil the good request. */
const BAD = {
  anthropic: {
    "known model": [{ name: "scripted-old" }],
    size: [{ system: tokens(8_000_000) }],
    "whole characters": [{ system: "😀".slice(0, 1) }, { system: `\\${"😀".slice(1)}` }],
    "API version": [{ headers: { "anthropic-version": "" } }],
    "known fields": [
      { store: false },
      { context_management: {} },
      { max_tokens: undefined },
      { tools: [{ ...tool, name: "a.b" }] },
      { thinking: { ...budget, budget_tokens: 1000 } },
      round([{ ...use, id: "a:1" }]),
      round([{ ...forged, signature: undefined }, use]),
    ],
    "starts with the user": [{ messages: [assistant(text("Hi.")), user(text("Go."))] }],
    "no prefill": [{ messages: [user(text("Go.")), assistant(text("So"))] }],
    "no empty content": [
      { messages: [user()] },
      round([text(""), use]),
      round([text(" \n"), use]),
      { system: [text("")] },
    ],
    "each call has its result, first in the next turn": [
      round([use], [text("No.")]),
      round([use], [text("First."), result]),
    ],
    "each result has its call": [round([text("None.")])],
    "unique ids and names": [round([use, use]), round([use], [result, result]), { tools: [tool, tool] }],
    "a failed result says why": [round([use], [{ ...result, content: "", is_error: true }])],
    "tool schemas": [
      { tools: [{ ...tool, input_schema: { ...schema, anyOf: [{}] } }] },
      { tools: [{ ...tool, input_schema: { type: "object", properties: { pair: { items: [{}, {}] } } } }] },
    ],
    images: [showing("AAAA"), showing(tallPng)],
    "the model's kind of thinking": [
      { name: "scripted-strong", thinking: budget },
      { name: "scripted-strong", thinking: { type: "disabled" } },
      { name: "scripted-mini", thinking: { type: "adaptive" } },
      { name: "scripted-mini", output_config: { effort: "low" } },
    ],
    "a budget below max_tokens": [{ thinking: budget, max_tokens: 1024 }],
    "no sampling or forced tool where the model thinks": [
      { name: "scripted-strong", top_p: 0.9 },
      { thinking: budget, temperature: 0 },
      { thinking: budget, top_p: 0.9 },
      { thinking: budget, tool_choice: { type: "any" } },
    ],
    "thinking comes first, and not alone": [round([text("So."), forged, use]), round([forged], [text("On.")])],
    "with a budget, the turn under way starts with thinking": [{ thinking: budget }],
    "real signatures": [round([forged, use])],
    "number and order of cache marks": [
      { system: [..."abcde"].map((letter) => text(letter, "5m")) },
      { system: [text("a", "5m"), text("b", "1h")] },
    ],
    "output limit": [{ max_tokens: 64_001 }],
    window: [{ system: tooLong }],
    "room for an early model's output": [{ name: "early", system: tokens(199_000) }],
  },
  vertexClaude: {
    "the model's own publisher": [{ name: "scripted" }],
    "API version": [{ anthropic_version: undefined }],
    "known fields": [{ model: "claude-scripted" }],
    "real signatures": [round([forged, use])],
  },
  google: {
    "known fields": [
      { max_tokens: 5 },
      declaring({ parameters: { ...schema, additionalProperties: false } }),
      declaring({ parameters: { type: "integer", enum: [1] } }),
      thinking({ thinkingLevel: "max" }),
    ],
    "roles, and no empty content": [
      { contents: [] },
      { contents: [said("assistant", { text: "Hi." })] },
      { contents: [said("user")] },
      { contents: [said("user", {})] },
    ],
    "calls and responses in turn": [
      { contents: turn().contents.slice(1) },
      { contents: [go, said("user", functionResponse)] },
      turn(functionCall, functionResponse),
    ],
    "a response names its function, and refers to nothing": [
      { name: "write" },
      { response: { of: { $ref: "#/a" } } },
    ].map((change) => ({
      contents: turn().contents.with(
        2,
        said("user", { functionResponse: { ...functionResponse.functionResponse, ...change } }),
      ),
    })),
    "ends with the user, and on Vertex with nothing after function responses": [
      { contents: [go, said("model", { text: "So" })] },
    ],
    "function declarations": [
      declaring({ name: "1st" }),
      { tools: [{ functionDeclarations: Array.from({ length: 513 }, (_, at) => ({ name: `tool${at}` })) }] },
      declaring({ parameters: { type: "object", properties: { list: { type: "array" } } } }),
      declaring({ parameters: { ...schema, required: ["other"] } }),
    ],
    "the model's kind of thinking": [
      thinking({ thinkingLevel: "low", thinkingBudget: 100 }),
      { name: "scripted-mini", ...thinking({ thinkingLevel: "low" }) },
      { name: "scripted-mini", ...thinking({ thinkingBudget: 30_000 }) },
      { name: "scripted-strong", ...thinking({ thinkingBudget: 0 }) },
    ],
    "real signatures": [turn({ ...functionCall, thoughtSignature: "Zm9yZ2Vk" })],
    "each step of the turn under way is signed": [turn({ ...functionCall, thoughtSignature: undefined })],
    images: [{ contents: [said("user", { inlineData: { mimeType: "image/png", data: "AAAA" } })] }],
    window: [{ systemInstruction: { parts: [{ text: tooLong }] } }],
  },
  vertex: {
    "ends with the user, and on Vertex with nothing after function responses": [turn(functionCall, { text: "And?" })],
    "output limit": [{ generationConfig: { maxOutputTokens: 64_001 } }],
  },
  bedrock: {
    "through a profile": [{ name: CLAUDE.slice(3) }],
    "AWS's schema": [
      exchange([{ ...toolUse, text: "Both." }]),
      exchange([{ toolUse: { toolUseId: "a", name: "read" } }]),
      exchange([{ toolUse: { ...toolUse.toolUse, name: "a b" } }]),
      { system: "Not a list." },
    ],
    "starts with the user": [{ messages: exchange().messages.slice(1) }],
    "no empty content": [{ messages: [user()] }, { messages: [user(point())] }, exchange([{ text: " " }, toolUse])],
    "calls need toolConfig": [{ toolConfig: undefined }],
    "calls and results in turn": [exchange([toolUse], [{ text: "No." }]), exchange([{ text: "None." }])],
    "no text beside calls or results": [
      { name: "meta.scripted", ...exchange([{ text: "So." }, toolUse]) },
      { name: "meta.scripted", ...exchange([toolUse], [toolResult, { text: "And?" }]) },
    ],
    "what the model can read": [
      exchange([{ reasoningContent: { reasoningText: { text: "Hm.", signature: "s" } } }, toolUse]),
    ],
    "cache points only where the model takes them": [
      { system: [{ text: "Be brief." }, point("1h")] },
      { name: "early", system: [{ text: "Be brief." }, point("1h")] },
      { name: "meta.scripted", system: [{ text: "Be brief." }, point()] },
      { toolConfig: { tools: [...converse.toolConfig.tools, point()] } },
      exchange([toolUse], [toolResult, point()]),
    ],
    "Nova's own fields": [
      { additionalModelRequestFields: { thinking: budget } },
      effort("max"),
      { ...effort("high"), inferenceConfig: { maxTokens: 100 } },
    ],
    "output limit": [{ inferenceConfig: { maxTokens: 64_001 } }],
    window: [{ system: [{ text: tooLong }] }],
    "known fields": [{ name: CLAUDE, ...effort("low") }],
    "real signatures": [
      {
        name: CLAUDE,
        ...exchange([{ reasoningContent: { reasoningText: { text: "Hm.", signature: "s" } } }, toolUse]),
      },
    ],
    "number and order of cache marks": [{ name: CLAUDE, system: [{ text: "a" }, point(), { text: "b" }, point("1h")] }],
  },
};
const BINDING = "thinking is bound to what came before it";

test.each(Object.keys(BAD))("%s takes a good request, and each rule refuses what spoils it", async (way) => {
  const more = [
    { name: "early", maker: "anthropic", released: "2025-05-01" },
    { name: "meta.scripted", maker: "meta" },
  ];
  const catalogue = {
    anthropic: [...IMITATED.anthropic.models, ...more],
    bedrock: [...IMITATED.bedrock.models, ...more, { name: CLAUDE.slice(3) }],
  };
  const servers = await start(undefined, { catalogue });
  expect(await servers[way](GOOD[way])).toMatchObject({ status: 200 });
  for (const [rule, changes] of Object.entries(BAD[way])) {
    for (const [index, change] of changes.entries()) {
      const { status } = await servers[way]({ ...GOOD[way], ...change });
      const refused = servers.model.refusals.splice(0).map((refusal) => refusal.rule);
      expect([refused, status >= 400], `${rule}, ${index}`).toEqual([[rule], true]);
    }
  }
});

test("no rule lacks a test", () => {
  const rules = ["anthropic", "google", "vertex", "bedrock"].flatMap((provider) => {
    const site = { url: "", apiKey: "", catalogue: openCatalogue(IMITATED[provider]), now: Date.now };
    return IMITATED[provider].open(site).calls.flatMap((route) => route.rules.map(({ name }) => name));
  });
  const tested = [BINDING, ...Object.values(BAD).flatMap(Object.keys)];
  expect(rules.filter((name) => !tested.includes(name))).toEqual([]);
});

test("a beta's fields pass with its header", async () => {
  const { anthropic } = await start();
  const headers = { "anthropic-beta": "other-2026-01-01, context-management-2025-06-27" };
  expect((await anthropic({ ...messages, context_management: {}, headers })).status).toBe(200);
});

test(`Claude's ${BINDING}`, async () => {
  const { anthropic, model } = await start();
  const request = { ...messages, name: "scripted-strong", system: "Be brief.", messages: [user(text("Go."))] };
  for (let step = 0; step < 3; step++) {
    const { content } = (await anthropic(request)).json;
    expect(content[0]).toMatchObject({ type: "thinking", thinking: "" });
    request.messages.push(assistant(...content), user({ ...result, tool_use_id: content[1].id }));
  }
  const without = (at) => ({ messages: request.messages.with(at, assistant(request.messages[at].content[1])) });
  const dropping = { thinking: { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } } };
  const harmless = [
    { system: [text("Be brief.", "1h")], output_config: { effort: "low" } },
    without(1),
    without(5),
    { name: "scripted", system: "Another model ignores these blocks." },
    { system: "Be long.", ...dropping, headers: { "anthropic-beta": "thinking-binding-controls-2026-08-01" } },
  ];
  for (const change of harmless) await anthropic({ ...request, ...change });
  expect(model.refusals).toEqual([]);
  const harmful = [
    { system: "Be long." },
    { tools: [{ ...tool, description: "New." }] },
    { messages: request.messages.with(0, user(text("A summary."))) },
    without(3),
  ];
  for (const change of harmful) await anthropic({ ...request, ...change });
  expect(model.refusals.map(({ rule }) => rule)).toEqual(harmful.map(() => BINDING));
});

test("Gemini takes back its own signature, and wants none from an earlier turn", async () => {
  const { google, model } = await start();
  const [signed] = (await google({ contents: [go] })).json.candidates[0].content.parts;
  await google(turn(signed));
  await google({ contents: [...turn({ functionCall: signed.functionCall }).contents, go] });
  expect([signed.thoughtSignature, model.refusals]).toEqual([expect.any(String), []]);
});

describe("caches", () => {
  /** What the latest request read and wrote, in thousands of tokens. */
  const counts = ({ requests }) => {
    const { cacheReadTokens, cacheWriteTokens, hourCacheWriteTokens = 0 } = requests.at(-1).usage;
    return [cacheReadTokens, cacheWriteTokens, hourCacheWriteTokens].map((count) => Math.round(count / 1000));
  };

  test.each([
    ["scripted", 10],
    ["scripted-mini", 5],
  ])("after a new prompt, %s has %i thousand tokens of a turn with thinking cached", async (name, read) => {
    const { anthropic, model } = await start(() => ({ ...reading, reasoning: "Hm." }));
    const request = { ...messages, name, thinking: budget, system: [text(tokens(5000), "5m")] };
    const prompt = user(text("Go."));
    const { content } = (await anthropic({ ...request, messages: [prompt] })).json;
    const answer = { ...result, tool_use_id: content[1].id, content: [text(tokens(5000), "5m")] };
    const sent = [prompt, assistant(...content), user(answer)];
    await anthropic({ ...request, messages: sent });
    await anthropic({ ...request, messages: [...sent, assistant(text("Done.")), prompt] });
    expect([counts(model)[0], model.refusals]).toEqual([read, []]);
  });

  test("Claude's goes by marks, lifetimes, settings and a look-back of 20 blocks", async () => {
    const { anthropic, model } = await start();
    const system = [text(tokens(2000), "1h")];
    const marked = [user(text(tokens(3000), "5m"))];
    const adding = (count) => [
      user(text(tokens(3000)), ...Array(count - 1).fill(text(`${count}`)), text("End.", "5m")),
    ];
    const steps = [
      ["too short", 0, { system: [text(tokens(900), "1h")], messages: [user(text("Go."))] }, [0, 0, 0]],
      ["first", 0, {}, [0, 5, 2]],
      ["unmarked", 0, { system: tokens(2000), messages: [user(text(tokens(3000)))] }, [0, 0, 0]],
      ["again", 4, {}, [5, 0, 0]],
      ["renewed by the read", 4, {}, [5, 0, 0]],
      ["within the look-back", 0, { messages: adding(19) }, [5, 0, 0]],
      ["beyond it", 0, { messages: adding(20) }, [2, 3, 0]],
      ["thinking switched on", 0, { thinking: { type: "adaptive" } }, [2, 3, 0]],
      ["another tool", 0, { tools: [tool] }, [0, 5, 2]],
      ["another model", 0, { name: "scripted-strong" }, [0, 5, 2]],
      ["after five minutes", 6, {}, [2, 3, 0]],
      ["after an hour", 61, {}, [0, 5, 2]],
    ];
    for (const [name, minutes, change, expected] of steps) {
      model.advanceClock(minutes * MINUTE);
      const { usage } = (await anthropic({ max_tokens: 100, system, messages: marked, ...change })).json;
      expect(counts(model), name).toEqual(expected);
      const reported = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
      expect(reported).toBe(model.requests.at(-1).usage.inputTokens);
    }
  });

  test("Bedrock's goes by cache points, and holds only 20,000 tokens for Nova", async () => {
    const { bedrock, model } = await start();
    for (const [name, read] of [
      [CLAUDE, 30],
      [NOVA, 20],
    ]) {
      const request = { name, messages: [user({ text: tokens(30_000) }, point())] };
      await bedrock(request);
      const { usage } = (await bedrock(request)).json;
      expect([counts(model), Math.round(usage.cacheReadInputTokens / 1000)]).toEqual([[read, 0, 0], read]);
    }
  });

  test("Gemini's needs no marks, but 4,096 tokens and a recent request", async () => {
    const { google, model } = await start();
    for (const [length, minutes, read] of [
      [4000, 0, 0],
      [5000, 4, 5],
      [6000, 6, 0],
    ]) {
      const first = said("user", { text: tokens(length) });
      await google({ contents: [first] });
      model.advanceClock(minutes * MINUTE);
      const { usageMetadata } = (await google({ contents: [first, go] })).json;
      expect(Math.round((usageMetadata.cachedContentTokenCount ?? 0) / 1000)).toBe(read);
    }
  });
});

test.each([
  [
    { ...reading, refusal: "No." },
    /tool_use.*"refusal".*No\./s,
    /functionCall.*PROHIBITED_CONTENT/s,
    /toolUse.*content_filtered/s,
  ],
  [{ ...reading, atOutputLimit: true }, /"max_tokens"/, /^(?!.*functionCall).*MAX_TOKENS/s, /"max_tokens"/],
  [{ text: tokens(3000) }, /"max_tokens".*"output_tokens":2000/s, /MAX_TOKENS/, /"max_tokens".*"outputTokens":2000/s],
  [
    { text: "So", failure: { status: 529 } },
    /input_tokens.*event: error.*overloaded_error"[^\n]*\n\n$/s,
    /promptTokenCount.*UNAVAILABLE/s,
    /^(?!.*messageStop).*serviceUnavailableException/s,
  ],
])("an unfinished reply streams in each protocol's shape: %#", async (reply, ...shapes) => {
  const { send } = await start(() => reply);
  const streams = await Promise.all([
    send("/v1/messages", { ...messages, model: "scripted", stream: true }),
    send("/google/v1beta/models/scripted:streamGenerateContent?alt=sse", {
      ...gemini,
      generationConfig: { maxOutputTokens: 2000 },
    }),
    send("/bedrock/model/scripted/converse-stream", { ...converse, inferenceConfig: { maxTokens: 2000 } }),
  ]);
  expect(streams.map(({ raw }) => raw)).toEqual(shapes.map((shape) => expect.stringMatching(shape)));
});

test("AWS's own client signs in to Bedrock and reads its stream, and a wrong secret or region is refused", async () => {
  const { model } = await start();
  vi.stubEnv("AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED", "true");
  const { baseUrl, cloud } = model.access("bedrock", { identity: true });
  const client = ({ region, ...credentials }) =>
    new BedrockRuntimeClient({
      endpoint: baseUrl,
      region,
      credentials,
      defaultsMode: "legacy",
      requestHandler: new FetchHttpHandler(),
    });
  const request = { modelId: CLAUDE, ...converse };
  const events = [];
  for await (const event of (await client(cloud).send(new ConverseStreamCommand(request))).stream) events.push(event);
  expect(events.map(({ contentBlockDelta }) => contentBlockDelta?.delta.toolUse.input).join("")).toBe('{"path":"a"}');
  for (const wrong of [{ secretAccessKey: "wrong" }, { region: "eu-west-1" }]) {
    const refused = client({ ...cloud, ...wrong }).send(new ConverseCommand(request));
    await expect(refused).rejects.toMatchObject({ name: "InvalidSignatureException" });
  }
  expect(model.requests).toHaveLength(1);
});

test("Vertex gives a token for a service account's JWT, which lasts an hour, and a key cannot list", async () => {
  const { model, send, account } = await start();
  const grant_type = "urn:ietf:params:oauth:grant-type:jwt-bearer";
  const assertion = jwt(account(), {
    aud: account().token_uri,
    scope: "https://www.googleapis.com/auth/cloud-platform",
  });
  const ask = (assertion) => send("/vertex/token", new URLSearchParams({ grant_type, assertion }));
  expect(await ask(assertion.replace(".", "A."))).toMatchObject({ status: 400, json: { error: "invalid_grant" } });
  const authorization = `Bearer ${(await ask(assertion)).json.access_token}`;
  const list = async (headers?) => (await send("/vertex/v1beta1/publishers/google/models", undefined, headers)).status;
  expect([await list({ authorization }), await list()]).toEqual([200, 401]);
  model.advanceClock(61 * MINUTE);
  expect(await list({ authorization })).toBe(401);
});

test.each([
  ["/v1/models?limit=2&after_id=", (json) => [json.data, json.has_more && json.last_id]],
  ["/google/v1beta/models?pageSize=2&pageToken=", (json) => [json.models, json.nextPageToken]],
  [
    "/vertex/v1beta1/publishers/google/models?pageSize=2&pageToken=",
    (json) => [json.publisherModels, json.nextPageToken],
  ],
  ["/bedrock/inference-profiles?maxResults=2&nextToken=", (json) => [json.inferenceProfileSummaries, json.nextToken]],
])("%s pages through a test's catalogue", async (path, read) => {
  const catalogue = ["us.m1", "us.m2", "us.m3", "us.m4"].map((name) => ({ name, retired: name === "us.m2" }));
  const { send, signedIn } = await start(undefined, { catalogue });
  const headers = path.startsWith("/vertex") ? signedIn() : {};
  const [first, token] = read((await send(path, undefined, headers)).json);
  const [second, end] = read((await send(path + encodeURIComponent(token), undefined, headers)).json);
  const names = (page) => [...new Set(JSON.stringify(page).match(/us\.m\d/g))];
  expect([names(first), names(second), Boolean(end)]).toEqual([["us.m1", "us.m3"], ["us.m4"], false]);
});

test("with a test's catalogue, another name is refused", async () => {
  const { anthropic } = await start(undefined, { catalogue: [{ name: "only" }] });
  expect([(await anthropic({ ...messages, name: "only" })).status, (await anthropic(messages)).status]).toEqual([
    200, 404,
  ]);
});
