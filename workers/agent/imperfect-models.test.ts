import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { byAttempt, call, steps } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { coderInput, runCoder, scriptedSession } from "@/e2e/support/agent-session";
import { PROVIDERS } from "@/server/core/models/providers";
import { NO_USAGE } from "@/server/core/models/usage";
import { knownFacts } from "./model/known-facts";

const submit = call("submit_work", { summary: "Done." });
const submitted = { kind: "ended", ending: { kind: "submitted", summary: "Done." } };
const askFor = (path) => call("request_file", { path, reason: "Needed." });
const ask = askFor("a.ts");
const inOrder = (...replies) => {
  return () => (replies.length > 1 ? replies.shift() : replies[0]);
};
const reminders = (host) => host.history.filter(({ text }) => text?.startsWith("<reminder>")).map(({ text }) => text);

/** A session whose server answers every call with these bytes. */
async function answeredWith(provider, body, type = "text/event-stream") {
  const server = createServer((request, response) => {
    request.resume();
    response.writeHead(request.method === "POST" ? 200 : 404, { "content-type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const scripted = await scriptedSession(() => submit);
  const model = { id: `${provider}:raw`, apiKey: "key", baseUrl: `http://127.0.0.1:${server.address().port}` };
  return { ...scripted, session: { ...scripted.session, model } };
}
const stream = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

describe.each(PROVIDERS)("over %s", (provider) => {
  test("near-valid calls are carried out, and the ending is the one that was validated", async () => {
    const nearly = call("Request_File", { file_path: "a.ts", reason: "Needed." });
    const text =
      '<tool_call>{"name": "submit_work", "arguments": {"summary": "Done.", "assumptions": "One",}}</tool_call>';
    const { model, session } = await scriptedSession(steps(nearly, { text }), { provider });
    const ending = { ...submitted.ending, assumptions: ["One"] };
    expect(await runCoder(session, coderInput())).toEqual({ kind: "ended", ending });
    expect(model.requests[1].results[0].text).toContain("Granted");
    expect(await runCoder(session, coderInput())).toEqual({ kind: "ended", ending });
    expect([model.requests.length, model.refusals]).toEqual([2, []]);
  });

  // These have no way to mark a refusal.
  test.skipIf(["mistral", "ollama", "llama-cpp", "vllm"].includes(provider))(
    "a refusal is booked and shown, its call is not made, and only a new prompt asks again",
    async () => {
      const script = byAttempt({ ...ask, refusal: "I will not help with that." }, submit);
      const { model, session, host, metered } = await scriptedSession(script, { provider });
      const refused = { kind: "no-verdict", reason: expect.stringMatching(/declined to answer \(.+\).*another model/) };
      expect([await runCoder(session, coderInput()), await runCoder(session, coderInput())]).toEqual([
        refused,
        refused,
      ]);
      expect(host.history.map(({ kind }) => kind)).toEqual(["prompt", "reply"]);
      expect([model.requests.length, metered()]).toEqual([1, model.usage]);
      expect(await runCoder({ ...session, promptId: "second", attempt: 2 }, coderInput())).toEqual(submitted);
    },
  );

  // Ollama's stream just stops.
  test.skipIf(provider === "ollama")(
    "an overload in the stream is booked at no more than it had reported",
    async () => {
      const usage = { inputTokens: 9_000, cacheReadTokens: 8_000 };
      const overloaded = { text: "Let me", usage, failure: { status: 529, message: "Overloaded" } };
      const { session, settled } = await scriptedSession(() => overloaded, { provider });
      expect((await runCoder(session, coderInput())).kind).toBe("unavailable");
      const reported = ["anthropic", "google", "vertex"].includes(provider) && settled[0].inputTokens > 0;
      expect(settled).toMatchObject([reported || provider === "anthropic" ? { ...usage, estimated: true } : NO_USAGE]);
      expect(settled[0].outputTokens).toBeLessThan(10);
    },
  );

  test.each(["none", "budget", "effort"])(
    "unknown limits are learned of a model whose thinking is %s",
    async (thinking) => {
      const model = await startScriptedModel(steps(ask, submit), {
        catalogue: [{ name: "small", outputLimit: 4_000, thinking }],
      });
      onTestFinished(() => model.close());
      const access = { ...model.access(provider, { name: "small" }), effort: "max", mayWait: true };
      Object.assign(await knownFacts(access), { outputLimit: undefined, thinking: undefined, efforts: undefined });
      const { session } = await scriptedSession(() => submit);
      expect(await runCoder({ ...session, model: access }, coderInput())).toEqual(submitted);
      expect(model.requests.filter(({ step }) => step === 1)).toHaveLength(1);
    },
  );
});

test("an attended agent's near-valid ending is the one that is judged", async () => {
  const { session } = await scriptedSession(() => submit);
  const parts = [{ type: "call", id: "1", tool: "submit_work", input: { summary: "Done.", not_checked: "Speed" } }];
  const attendant = { open: async () => {}, record: async () => {}, nextReply: async () => ({ kind: "reply", parts }) };
  const { ending } = await runCoder({ ...session, attendant }, coderInput());
  expect(ending).toEqual({ ...submitted.ending, notChecked: ["Speed"] });
});

describe("output that the server rejects", () => {
  const failed = { status: 400, code: "tool_use_failed", message: "Failed to call a function. (tool_use_failed)" };

  test("is a miss that the model is told of, and three are no verdict, across an outage", async () => {
    const replies = inOrder(failed, failed, { status: 503 }, failed, submit);
    const { model, session } = await scriptedSession(replies, { provider: "openai-compatible" });
    expect((await runCoder(session, coderInput())).kind).toBe("unavailable");
    expect(model.requests[1].messages.at(-1).text).toMatch(/could not read.*Failed to call a function/);
    const reason = expect.stringMatching(/three replies.*Failed to call a function/);
    expect(await runCoder(session, coderInput())).toEqual({ kind: "no-verdict", reason });
    expect(model.requests).toHaveLength(4);
  });

  const usageMetadata = { promptTokenCount: 70, thoughtsTokenCount: 5 };
  test.each([
    ["google", { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }], usageMetadata }, 210],
    ["llama-cpp", { error: { code: 500, message: "Failed to parse input at pos 18: usage limit" } }, 0],
    ["ollama", { error: "error parsing tool call: raw='{'" }, 0],
    ["openrouter", { choices: [{ finish_reason: "error", native_finish_reason: "MALFORMED_FUNCTION_CALL" }] }, 0],
  ])("is known in a stream of %s", async (provider, event, inputTokens) => {
    const { session, metered } = await answeredWith(provider, stream(event));
    const reason = expect.stringMatching(/three replies.*could not read/);
    expect(await runCoder(session, coderInput())).toEqual({ kind: "no-verdict", reason });
    expect(metered().inputTokens).toBe(inputTokens);
  });
});

describe("a loop", () => {
  test.each([1, 3])("of %i calls is warned of at the third round, and stopped at the sixth", async (length) => {
    const { model, session } = await scriptedSession(({ step }) => askFor(`${step % length}.ts`));
    const reason = expect.stringMatching(/request_file {"path":"0.ts".*\nResult: Granted/);
    expect(await runCoder(session, coderInput())).toEqual({ kind: "no-verdict", isLoop: true, reason });
    const warned = model.requests.findIndex(({ messages }) => messages.at(-1).text.includes("3 times in a row"));
    expect([warned, model.requests.length]).toEqual([3 * length, 6 * length]);
  });

  test.each([
    ["whose result changes", () => ask, (count) => `Waited ${count}s.`],
    ["after something new", ({ step }) => askFor(step % 2 ? `${step}.ts` : "a.ts"), () => "Yes."],
  ])("is not a call %s", async (_, script, reason) => {
    const { model, session, host } = await scriptedSession((request) => (request.step < 14 ? script(request) : submit));
    const requestFile = async () => ({ granted: true, reason: reason(model.requests.length) });
    expect([await runCoder(session, coderInput({ requestFile })), reminders(host)]).toEqual([submitted, []]);
  });

  test("is not a call whose earlier results were compacted away", async () => {
    const { session, host } = await scriptedSession(inOrder(ask, ask, { status: 503 }, ask, submit));
    await runCoder(session, coderInput());
    host.history.push({ kind: "compaction", summary: "Asked.", keepFrom: host.history.length });
    expect([await runCoder(session, coderInput()), reminders(host)]).toEqual([submitted, []]);
  });

  test("is also a call that runs into the output limit three times", async () => {
    const endless = ({ step }) => ({ ...askFor("again ".repeat(50 + step)), atOutputLimit: true });
    const { model, session } = await scriptedSession(endless, { provider: "openai-compatible" });
    expect(await runCoder(session, coderInput())).toMatchObject({
      isLoop: true,
      reason: expect.stringContaining("again"),
    });
    expect(model.requests).toHaveLength(3);
  });
});

describe("a limit that an error names", () => {
  const window = "This model's maximum context length is 20000 tokens. However, you requested";
  test.each([
    [400, "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]", 4_096, { outputLimit: 4_096 }],
    [400, `${window} 25192 tokens (17000 in the messages, 8192 in the completion).`, 2_968, { window: 20_000 }],
    [
      413,
      "Request too large for model `x` on tokens per minute (TPM): Limit 12000, Requested 18192",
      1_968,
      { window: 12_000 },
    ],
    [402, "This request requires more credits. You requested up to 8192 tokens, but can only afford 1,670.", 1_670, {}],
  ])("is kept to at once: %i %s", async (status, message, output, facts) => {
    const { model, session } = await scriptedSession(inOrder({ status, message }, submit), {
      provider: "openai-compatible",
    });
    expect(await runCoder(session, coderInput())).toEqual(submitted);
    expect(model.requests.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([8_192, output]);
    expect(await knownFacts(session.model)).toMatchObject(facts);
  });

  test.each([
    [
      429,
      "Request too large for x on tokens per min (TPM): Limit 500, Requested 33000.",
      /in a minute.*waiting does not help/,
    ],
    [402, "You requested up to 32000 tokens, but can only afford 12.", /out of credit/],
    [400, "Unsupported parameter: 'reasoning.effort' is not supported with this model.", /form of the request/],
  ])("ends with its cause if nothing keeps to it: %i %s", async (status, message, cause) => {
    const { model, session } = await scriptedSession(() => ({ status, message }), { provider: "openai" });
    expect(await runCoder(session, coderInput())).toMatchObject({
      kind: "refused",
      reason: expect.stringMatching(cause),
    });
    expect(model.requests.length).toBeLessThanOrEqual(3);
  });

  test.each([
    ["anthropic", "adaptive thinking is not supported on this model", "budget_tokens", "adaptive"],
    ["anthropic", "system.0.cache_control.ttl: Extra inputs are not permitted", "cache_control", '"1h"'],
    ["anthropic", "system.0.cache_control: Extra inputs are not permitted", "adaptive", "cache_control"],
    [
      "anthropic",
      "This model does not support effort level 'max'. Supported levels: low, medium.",
      '"medium"',
      '"max"',
    ],
    ["openai", "Encrypted content is not supported with this model.", "store", "encrypted_content"],
    ["ollama", '"scripted" does not support thinking', "max_tokens", "reasoning_effort"],
    [
      "openai-compatible",
      "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
      "max_completion_tokens",
      "max_tokens",
    ],
  ])("may be a field that %s does not take: %s", async (provider, message, kept, dropped) => {
    const { model, session } = await scriptedSession(inOrder({ status: 400, message }, submit), { provider });
    Object.assign(await knownFacts(session.model), { thinking: undefined, efforts: undefined });
    session.model = { ...session.model, effort: "max", mayWait: true };
    expect(await runCoder(session, coderInput())).toEqual(submitted);
    const [first, second] = model.requests.map(({ body }) => JSON.stringify(body));
    expect([first.includes(dropped), second.includes(dropped), second.includes(kept)]).toEqual([true, false, true]);
  });

  test("may be reasoning that has gone stale, which stays out after a restart", async () => {
    const stale = { status: 400, message: "messages.1.content.0: Invalid `signature` in `thinking` block" };
    const replies = inOrder({ ...ask, reasoning: "OLD" }, stale, { ...ask, reasoning: "NEW" }, { status: 503 }, submit);
    const { model, session } = await scriptedSession(replies);
    await runCoder(session, coderInput());
    expect(await runCoder(session, coderInput())).toEqual(submitted);
    const sent = model.requests.map(({ body }) =>
      JSON.stringify(body.messages)
        .match(/\b(OLD|NEW)\b/g)
        ?.join(),
    );
    expect(sent).toEqual([undefined, "OLD", undefined, "NEW", "NEW"]);
  });
});

test("a refused summary stops the work with the reason, and is not asked for again", async () => {
  const script = ({ tools, attempt, messages }) => {
    if (tools.length === 0) return { refusal: "Not this." };
    return attempt === 2 ? submit : askFor(`${messages.length}.ts`);
  };
  const { model, session } = await scriptedSession(script, { provider: "openai" });
  session.model = { ...session.model, contextTokens: 24_000 };
  const input = coderInput({ requestFile: async () => ({ granted: true, reason: "word ".repeat(2_000) }) });
  expect(await runCoder(session, input)).toEqual({ kind: "no-verdict", reason: expect.stringContaining("Not this.") });
  expect(await runCoder({ ...session, promptId: "second", attempt: 2 }, input)).toEqual(submitted);
  expect(model.requests.filter(({ tools }) => tools.length === 0)).toHaveLength(1);
});

test("a connection that breaks before any counts is estimated from what arrived", async () => {
  const { session, settled } = await scriptedSession(() => ({ text: "x".repeat(330), cut: true }), {
    provider: "vllm",
  });
  await runCoder(session, coderInput());
  expect(settled).toMatchObject([{ outputTokens: expect.closeTo(100, -2), estimated: true }]);
  expect(settled[0].inputTokens).toBeGreaterThan(1_000);
});

test.each([
  ["anthropic", {}],
  ["bedrock", { claude: true }],
  ["vertex", { claude: true, identity: true }],
  ["openrouter", { name: "anthropic/scripted" }],
])("writes to an hour's cache are told apart on %s", async (provider, options) => {
  const { model, session, settled } = await scriptedSession(() => submit);
  await runCoder({ ...session, model: { ...model.access(provider, options), mayWait: true } }, coderInput());
  expect(settled[0].cacheWriteTokens).toBeGreaterThan(1_000);
  expect(settled[0].hourCacheWriteTokens).toBe(settled[0].cacheWriteTokens);
});

test.each(["anthropic", "openai", "google", "vllm"])(
  "a web page in place of %s is a wrong address",
  async (provider) => {
    const { session } = await answeredWith(provider, "<!doctype html><title>Sign in</title>", "text/html");
    const reason = expect.stringMatching(/web page.*_BASE_URL/);
    expect(await runCoder(session, coderInput())).toEqual({ kind: "refused", reason });
  },
);

test("a retired model is answered with those that exist", async () => {
  const { model, session } = await scriptedSession(() => submit);
  const outcome = await runCoder({ ...session, model: model.access("openai", { name: "scripted-old" }) }, coderInput());
  expect(outcome).toMatchObject({ kind: "refused", reason: expect.stringContaining("openai:scripted-mini") });
});
