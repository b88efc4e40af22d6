import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { apiRoot } from "@/server/core/models/endpoint";
import { openCatalogue } from "../catalogue";
import { startScriptedModel } from "../start-scripted-model";
import { calling, PNG_URL, picture, result, said, tool, user } from "./chat-samples";
import { OPENAI_FAMILY } from "./openai-family";

const MINUTE = 60_000;
const plain = { name: "plain", thinking: "none", seesImages: false, callsTools: false };
const small = { name: "small", window: 2_000, outputLimit: 1_500 };
const catalogue = [
  { name: "scripted" },
  { name: "earlier", released: "2025-08-01", loadedWindow: 1_000 },
  { name: "always", alwaysThinks: true },
  { name: "anthropic/scripted" },
  { name: "google/scripted" },
  plain,
  small,
];
let answer = {};
const model = await startScriptedModel(() => answer, {
  catalogue: {
    ...Object.fromEntries(Object.keys(OPENAI_FAMILY).map((provider) => [provider, catalogue])),
    "llama-cpp": [{ name: "scripted", window: 9_000, seesImages: false }],
  },
});
afterAll(() => model.close());
beforeEach(() => {
  answer = { text: "OK" };
  model.advanceClock(48 * 60 * MINUTE);
});

async function ask(url, body, headers = { authorization: `Bearer ${model.apiKey}` }) {
  const response = await fetch(url, { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body) });
  const text = await response.text();
  return { status: response.status, text, json: /^[{]/.test(text) ? JSON.parse(text) : undefined };
}

const words = (tokens, word = "word") => ({ role: "user", content: word.repeat(tokens) });
const item = { type: "function_call", call_id: "call_1", name: "read", arguments: "{}" };
const output = { type: "function_call_output", call_id: "call_1", output: "Its text." };
const flatTool = (fields) => ({ type: "function", ...tool(fields).function });
const GOOD = {
  responses: { input: [user, item, output], tools: [flatTool()], store: false },
  "chat/completions": { messages: [user, calling(), result(), said, user] },
};

function send(where, fields = {}) {
  const [provider, path = "chat/completions"] = where.split(" ");
  return ask(`${apiRoot(model.access(provider))}/${path}`, { model: "scripted", ...GOOD[path], ...fields });
}

const blind = { model: "plain", messages: [picture] };
const toolless = { model: "plain", tools: [tool()] };
const tooLong = { model: "small", messages: [words(2_100)] };
const noRoom = { model: "small", messages: [words(1_000)], max_tokens: 1_200 };
const schema = (parameters, strict) => ({ tools: [flatTool({ parameters, strict })] });
const reasoning = (fields) => ({ input: [user, { type: "reasoning", id: "rs_1", summary: [], ...fields }, user] });
const seal = { type: "reasoning.encrypted", format: "google-gemini-v1", id: "abcdefgh1", data: "made up" };

/** For each route: a rule, what breaks it, the vendor's words, and a status other than 400. */
const BAD = {
  "openai responses": [
    ["known fields", { max_tokens: 5 }, "Unknown parameter: 'max_tokens'."],
    ["known fields", { reasoning: { enabled: true } }, "Unknown parameter: 'reasoning.enabled'."],
    ["an item's fields", { input: [{ ...user, cache_control: {} }] }, "'input[0].cache_control'"],
    ["an item's fields", reasoning({ summary: undefined }), "Missing required parameter: 'input[1].summary'"],
    ["ids", { input: [{ ...item, id: "call_1" }, output] }, "begins with 'fc'"],
    ["ids", { input: [{ ...item, call_id: "c".repeat(65) }] }, "maximum length 64"],
    ["tool names", { tools: [flatTool({ name: "fs.read" })] }, "does not match pattern"],
    ["tool schemas", schema({ type: "object", anyOf: [] }), "at the top level"],
    ["tool schemas", schema({ type: "array", items: {} }), "must be a JSON Schema of"],
    ["tool schemas", schema({ type: "object", properties: { a: { type: "array" } } }), "('properties', 'a'), array"],
    ["tool schemas", schema({ type: "object" }, true), "'additionalProperties' is required"],
    ["tool schemas", schema({ ...tool().function.parameters, additionalProperties: false }, true), "'file_path'"],
    ["least output", { max_output_tokens: 15 }, "Expected a value >= 16"],
    ["effort", { model: "plain", reasoning: { effort: "low" } }, "Unsupported parameter: 'reasoning.effort'"],
    ["effort", { model: "earlier", reasoning: { effort: "max" } }, "are: 'none', 'low', 'medium', and 'high'."],
    ["effort", { model: "always", reasoning: { effort: "none" } }, "Unsupported value: 'none'"],
    ["sampling while reasoning", { reasoning: { effort: "low" }, temperature: 0 }, "'temperature'"],
    ["cache options", { model: "earlier", prompt_cache_options: { ttl: "30m" } }, "is not supported on this model"],
    ["cache options", { model: "plain", prompt_cache_retention: "24h" }, "is not supported on this model"],
    ["cache options", { prompt_cache_key: "k".repeat(65) }, "maximum length 64"],
    ["images", { model: "plain", input: [{ ...user, content: [{ image_url: PNG_URL }] }] }, "certain models"],
    [
      "encrypted reasoning needs a reasoning model",
      { model: "plain", include: ["reasoning.encrypted_content"] },
      "Encr",
    ],
    ["nothing is stored", reasoning({}), "Items are not persisted", 404],
    ["encrypted reasoning", reasoning({ encrypted_content: "made up" }), "could not be decrypted"],
    ["reasoning leads to a reply", { ...reasoning({}), store: true }, "without its required following item"],
    ["tool names", { tools: [flatTool({ name: "n".repeat(129) })] }, "maximum length 128"],
    ["calls and results", { input: [user, item] }, "No tool output found for function call call_1."],
    ["calls and results", { input: [user, output] }, "No tool call found"],
    ["window", { model: "small", input: [words(2_100)] }, "context_length_exceeded"],
  ],
  openai: [
    ["known fields", { thinking: {} }, "Unknown parameter: 'thinking'."],
    ["max_tokens on a reasoning model", { max_tokens: 5 }, "Use 'max_completion_tokens' instead."],
    ["tool names", { tools: [tool({ name: "fs.read" })] }, "does not match pattern"],
    ["tool names", { tools: [tool({ name: "n".repeat(65) })] }, "maximum length 64"],
    ["tool schemas", { tools: [tool({ strict: true })] }, "invalid_function_parameters"],
    ["effort", { reasoning_effort: "ultra" }, "Unsupported value"],
    ["sampling while reasoning", { model: "always", top_p: 0.5 }, "'top_p'"],
    ["cache options", { prompt_cache_retention: "in_memory" }, "is not supported on this model"],
    ["images", { messages: [{ ...user, content: [{ image_url: { url: "data:image/png;base64,AAAA" } }] }] }, "valid"],
    ["messages", { messages: [] }, "minimum length 1"],
    ["content", { messages: [user, { role: "assistant", content: null }, user] }, "got null"],
    ["calls and results", { messages: [user, calling(), user, result()] }, "response messages: abcdefgh1"],
    ["calls and results", { messages: [user, result()] }, "must be a response to a preceding message"],
    ["output limit", { model: "small", max_completion_tokens: 1_501 }, "at most 1500 completion tokens"],
    ["window", tooLong, "maximum context length is 2000 tokens"],
  ],
  mistral: [
    ["schema", { store: false }, "extra_forbidden", 422],
    ["schema", { max_tokens: "many" }, "invalid_type", 422],
    ["effort", { reasoning_effort: "medium" }, "Must be one of"],
    ["effort", { model: "plain", reasoning_effort: "none" }, "reasoning_effort is not enabled"],
    ["effort", { model: "plain", messages: [{ ...said, content: [{ type: "thinking", thinking: [] }] }] }, "input is"],
    ["images", blind, "Image input is not enabled"],
    ["order of roles", { messages: [user, calling(), result(), user] }, "invalid_request_message_order"],
    ["number of tools", { tools: Array(129).fill(tool()) }, "128"],
    ["window", tooLong, "too large for model with 2000 maximum context length"],
  ],
  deepseek: [
    ["roles", { messages: [{ ...user, role: "developer" }] }, "unknown variant `developer`"],
    ["images", blind, "unknown variant `image_url`, expected `text`"],
    ["effort", { reasoning_effort: "some" }, "unknown variant `some`"],
    ["output limit", { max_tokens: 64_001 }, "[1, 64000]"],
    ["calls and results", { messages: [user, calling(), user] }, "insufficient tool messages"],
    ["reasoning is sent back", { tools: [tool()] }, "must be passed back to the API"],
    ["window", noRoom, "1200 in the completion"],
  ],
  openrouter: [
    ["reasoning", { reasoning: { effort: "some" } }, "Invalid option"],
    ["reasoning", { model: "always", reasoning: { effort: "none" } }, "Reasoning is mandatory"],
    ["session", { session_id: "s".repeat(257) }, "256"],
    ["abilities", blind, "support image input", 404],
    ["abilities", toolless, "support tool use", 404],
    ["window", noRoom, "1200 in the output"],
    [
      "Claude: number and order of cache marks",
      { messages: Array(5).fill({ ...user, cache_control: { type: "ephemeral" } }) },
      "A maximum of 4 blocks",
    ],
    [
      "Gemini: signatures",
      { model: "google/scripted", messages: [user, { ...calling(), reasoning_details: [seal] }, result()] },
      "Corrupted thought signature",
    ],
    [
      "Gemini: calls since the last user's message are signed",
      { model: "google/scripted", messages: [user, calling(), result()] },
      "missing a thought_signature",
    ],
  ],
  ollama: [
    ["content", { messages: [{ role: "user" }] }, "invalid message content type"],
    ["content", { messages: [{ ...user, content: [{ type: "file" }] }] }, "invalid message format"],
    ["past arguments", { messages: [user, calling(undefined, { json: '"cut"' }), result()] }, "invalid tool call"],
    ["effort", { reasoning_effort: "some" }, "invalid reasoning value"],
    ["effort", { model: "plain", reasoning_effort: "low" }, "does not support thinking"],
    ["tools", toolless, "plain:latest does not support tools"],
  ],
  "llama-cpp": [
    ["content", { messages: [user, { role: "assistant" }, user] }, "either 'content' or 'tool_calls'"],
    ["images", blind, "provide the mmproj", 500],
    ["last role", { messages: [user, said, said] }, "2 or more assistant messages"],
    ["past arguments", { messages: [user, calling(undefined, { json: "{" }), result()] }, "Failed to parse", 500],
    ["thinking", { chat_template_kwargs: { enable_thinking: "false" } }, "expected boolean"],
    ["tool schemas", { tools: [tool({ parameters: { properties: { pattern: { pattern: "a+" } } } })] }, "must start"],
    ["window", { messages: [words(9_000)] }, '"n_ctx":9000'],
  ],
  vllm: [
    ["effort", { reasoning_effort: "some" }, "Input should be"],
    ["tools", toolless, "--enable-auto-tool-choice"],
    ["images", blind, "is not a multimodal model"],
    ["output limit", { model: "small", max_tokens: 2_001 }, "max_model_len=2000"],
    ["window", tooLong, "even without any output tokens"],
    ["room for the output", noRoom, "is too large: 1200"],
  ],
  "openai-compatible": [["images", blind, "does not support image input"]],
  "azure responses": [["known model", { model: "not-deployed" }, "DeploymentNotFound", 404]],
};

describe.each(Object.entries(BAD))("%s", (where, rows) => {
  test("serves a good request", async () => {
    expect(await send(where)).toMatchObject({ status: 200, text: expect.stringContaining("OK") });
  });

  test.each(rows.map(([rule, fields, says, status = 400]) => [rule, says, fields, status]))(
    "refuses by the rule '%s': %s",
    async (rule, says, fields, status) => {
      expect(await send(where, fields)).toMatchObject({ status, text: expect.stringContaining(says) });
      expect(model.refusals.at(-1).rule).toBe(rule);
    },
  );
});

test.each(["openai", "deepseek", "openrouter", "ollama", "llama-cpp", "vllm"])(
  "each rule of %s is tried",
  (provider) => {
    const imitated = OPENAI_FAMILY[provider];
    const { calls } = imitated.open({ catalogue: openCatalogue(imitated), now: Date.now });
    for (const { protocol, rules } of calls.filter(
      ({ protocol }) => protocol.name === "chat" || provider === "openai",
    )) {
      const tried = BAD[protocol.name === "responses" ? `${provider} responses` : provider].map(([rule]) => rule);
      // Claude's have their own tests.
      expect(rules.map(({ name }) => name).filter((name) => !tried.includes(name) && !/^Claude/.test(name))).toEqual(
        [],
      );
    }
  },
);

describe("reasoning that is sent back", () => {
  beforeEach(() => {
    answer = { reasoning: "Hm.", calls: [{ tool: "read", input: {} }] };
  });

  test("passes at OpenAI under its own id or none, and not under another, or at Azure", async () => {
    const [thought, called] = (await send("openai responses")).json.output;
    const again = (where, id) =>
      send(where, { input: [user, { ...thought, id }, called, { ...output, call_id: called.call_id }] });
    expect((await again("openai responses", thought.id)).status).toBe(200);
    expect((await again("openai responses", undefined)).status).toBe(200);
    expect((await again("openai responses", "rs_other")).text).toContain("did not match the target item id");
    expect((await again("azure responses", thought.id)).text).toContain("could not be decrypted");
  });

  test("may be empty at DeepSeek, and is not needed with thinking off", async () => {
    const messages = [user, { ...calling(), reasoning_content: "" }, result()];
    expect((await send("deepseek", { tools: [tool()], messages })).status).toBe(200);
    expect((await send("deepseek", { tools: [tool()], thinking: { type: "disabled" } })).status).toBe(200);
  });

  test.each([
    ["anthropic/scripted", 400],
    ["google/scripted", 200],
  ])("passes through OpenRouter to %s, and after another prompt gets a %i", async (name, status) => {
    const { message } = (await send("openrouter", { model: name, messages: [user] })).json.choices[0];
    const sendAfter = (prompt) =>
      send("openrouter", { model: name, messages: [prompt, message, result(message.tool_calls[0].id)] });
    expect((await sendAfter(user)).status).toBe(200);
    expect((await sendAfter(words(5))).status).toBe(status);
  });
});

describe("the cache", () => {
  let conversations = 0;

  /** What is read of a prompt of `tokens` on the next turn, which comes after `minutes`. */
  async function readOnNextTurn(where, { tokens = 5_000, minutes = 0, fields = {}, next = fields }) {
    const first = words(tokens, String(++conversations).padStart(4, "w"));
    const field = where.endsWith("responses") ? "input" : "messages";
    await send(where, { ...fields, [field]: [first] });
    model.advanceClock(minutes * MINUTE);
    const reordered = { content: first.content, role: first.role };
    const { usage } = (await send(where, { ...next, [field]: [reordered, said, user] })).json;
    return (usage.input_tokens_details ?? usage.prompt_tokens_details)?.cached_tokens ?? 0;
  }

  const key = { prompt_cache_key: "one" };
  const earlier = { model: "earlier" };
  const marked = (ttl) => ({ cache_control: { type: "ephemeral", ttl } });

  test.each([
    ["openai responses", { minutes: 29 }, 1],
    ["openai responses", { minutes: 600, fields: { prompt_cache_options: { ttl: "12h" } } }, 1],
    ["openai", { minutes: 600, fields: earlier }, 128],
    ["azure responses", { minutes: 4, fields: earlier }, 128],
    ["azure responses", { minutes: 600, fields: { ...earlier, prompt_cache_retention: "24h" } }, 128],
    ["mistral", { fields: key }, 64],
    ["deepseek", { minutes: 60 }, 64],
    ["openrouter", { minutes: 4, fields: marked() }, 1],
    ["openrouter", { minutes: 59, fields: marked("1h") }, 1],
    ["openrouter", { fields: { model: "google/scripted" } }, 1],
    ["llama-cpp", { minutes: 600 }, 1],
    ["vllm", { minutes: 600 }, 64],
  ])("of %s is hit with %j, in blocks of %i", async (where, turn, block) => {
    const read = await readOnNextTurn(where, turn);
    expect(read).toBeGreaterThan(5_000 - block);
    expect(read).toBeLessThan(5_100);
    expect(read % block).toBe(0);
  });

  test.each([
    ["openai responses", { tokens: 900 }],
    ["openai responses", { minutes: 31 }],
    ["openai responses", { fields: key, next: { prompt_cache_key: "two" } }],
    ["openai responses", { fields: { prompt_cache_options: { mode: "explicit" } } }],
    ["openai responses", { next: earlier }],
    ["azure responses", { minutes: 6, fields: earlier }],
    ["mistral", {}],
    ["mistral", { tokens: 40, fields: key }],
    ["openrouter", {}],
    ["openrouter", { minutes: 6, fields: marked() }],
    ["openrouter", { minutes: 4, fields: { model: "google/scripted" } }],
    ["ollama", {}],
    ["openai-compatible", {}],
  ])("of %s is missed with %j", async (where, turn) => {
    expect(await readOnNextTurn(where, turn)).toBe(0);
  });

  test.each([
    ["deepseek", "scripted", [false, false, true]],
    ["openai", "scripted", [false, false, false]],
    ["openai", "earlier", [false, true, true]],
  ])("of %s's %s finds a start that three prompts share: %j", async (where, name, expected) => {
    const hits = [];
    for (const question of ["one", "two", "three"]) {
      const { usage } = (await send(where, { model: name, messages: [words(2_000), words(1, question)] })).json;
      hits.push(usage.prompt_tokens_details.cached_tokens > 0);
    }
    expect(hits).toEqual(expected);
  });

  test("of a recent OpenAI model is written up to a mark, and read from there", async () => {
    const start = { ...user, content: [{ text: words(2_000).content, prompt_cache_breakpoint: { mode: "explicit" } }] };
    const countsAfter = async (question) =>
      (await send("openai responses", { prompt_cache_options: { mode: "explicit" }, input: [start, question] })).json
        .usage.input_tokens_details;
    const { cache_write_tokens: written } = await countsAfter(user);
    expect(written).toBeGreaterThan(2_000);
    expect(await countsAfter(words(500))).toEqual({ cached_tokens: written, cache_write_tokens: 0 });
  });
});

test.each([
  ["openai responses", { refusal: "No." }, "response.refusal.done"],
  ["azure responses", { refusal: "No." }, '"incomplete_details":{"reason":"content_filter"}'],
  ["openai", { refusal: "No" }, '"delta":{"refusal":"N"}'],
  ["openrouter", { refusal: "No." }, '"finish_reason":"content_filter"'],
  ["openai responses", { atOutputLimit: true }, "event: response.incomplete"],
  ["mistral", { atOutputLimit: true }, '"finish_reason":"length"'],
  ["openai responses", { failure: { status: 500 } }, "event: response.failed"],
  ["mistral", { failure: { status: 500 } }, '"finish_reason":"error"'],
  ["deepseek", { failure: { status: 503 } }, '"finish_reason":"insufficient_system_resource"'],
  ["openrouter", { failure: { status: 503 } }, '"error_type":"provider_overloaded"'],
  ["llama-cpp", { failure: { status: 500 } }, 'data: {"error":{"code":500'],
  ["vllm", { failure: { status: 500 } }, '"type":"InternalServerError"'],
])("%s streams %j inside a 200", async (where, scripted, shape) => {
  answer = scripted;
  expect(await send(where, { stream: true })).toMatchObject({ status: 200, text: expect.stringContaining(shape) });
});

test("Ollama drops the oldest messages without a word, and tells its window only while the model is loaded", async () => {
  const loaded = async () => (await ask(`${model.url}/ollama/api/ps`)).json.models;
  expect(await loaded()).toEqual([]);
  const { json } = await send("ollama", { model: "earlier:latest", messages: [words(900), said, words(600)] });
  expect(json.system_fingerprint).toBe("fp_ollama");
  expect(Math.round(json.usage.prompt_tokens / 100)).toBe(6);
  expect(await loaded()).toMatchObject([{ name: "earlier:latest", context_length: 1_000 }]);
  model.advanceClock(6 * MINUTE);
  expect(await loaded()).toEqual([]);
});

test("Azure takes Entra's token for an hour, if it is for Azure OpenAI", async () => {
  const { authorityHost, tenantId, clientId, clientSecret } = model.access("azure", { identity: true }).cloud;
  const tokenFor = async (scope, secret = clientSecret) => {
    const form = { grant_type: "client_credentials", client_id: clientId, client_secret: secret, scope };
    const url = `${authorityHost}/${tenantId}/oauth2/v2.0/token`;
    return (await fetch(url, { method: "POST", body: new URLSearchParams(form) })).json();
  };
  const statusWith = async ({ access_token: token }) =>
    (await ask(`${model.url}/azure/openai/v1/models`, undefined, { authorization: `Bearer ${token}` })).status;
  const scope = "https://cognitiveservices.azure.com/.default";
  const token = await tokenFor(scope);
  expect(await statusWith(token)).toBe(200);
  expect(await statusWith(await tokenFor("https://graph.microsoft.com/.default"))).toBe(401);
  expect(await tokenFor(scope, "wrong")).toMatchObject({ error: "invalid_client" });
  model.advanceClock(61 * MINUTE);
  expect(await statusWith(token)).toBe(401);
});
