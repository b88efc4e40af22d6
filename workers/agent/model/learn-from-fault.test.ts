import { expect, test } from "vitest";
import { call } from "@/demo/scripted-model/by-role";
import { coderInput, runCoder, scriptedSession } from "@/e2e/support/agent-session";
import { knownFacts } from "./known-facts";

const submit = call("submit_work", { summary: "Done." });
const wire = ({ body }) => JSON.stringify(body);

/** A coder that thinks and asks for two files. Its server answers with `error` wherever `refuses` says so. */
async function refusedBy(provider, refuses, error, resultWords = 1) {
  let replies = 0;
  const script = (request) => {
    if (refuses(request)) return error;
    if (request.tools.length === 0) return { text: "Summary." };
    const ask = call("request_file", { path: `${replies}.ts`, reason: "Needed." });
    return { ...(++replies < 3 ? ask : submit), reasoning: "Hm." };
  };
  const { model, session } = await scriptedSession(script, { provider });
  session.model = { ...session.model, effort: "high", mayWait: true };
  const before = { ...(await knownFacts(session.model)) };
  const requestFile = async () => ({ granted: true, reason: "word ".repeat(resultWords) });
  const { kind } = await runCoder(session, coderInput({ requestFile }));
  const refused = model.requests.filter(({ reply }) => reply === error).length;
  return { model, kind, refused, before, after: await knownFacts(session.model) };
}

test.each([
  ["openai-compatible", /reasoning_effort/, 400, "Bad Request"],
  ["openai-compatible", /"max_tokens":\d{5}/, 422, "参数错误"],
  ["openai-compatible", /reasoning_effort/, 500, "UnsupportedParamsError: no such parameters: ['reasoning_effort']"],
  ["llama-cpp", /enable_thinking/, 500, "Jinja Exception: Pick a level of reasoning that this template has"],
  ["anthropic", /adaptive/, 400, "Improperly formed request."],
  ["anthropic", /"1h"/, 400, "Improperly formed request."],
  ["openai", /prompt_cache_key/, 400, "Bad Request"],
  ["openai", /"developer"/, 400, "Unexpected message role."],
])("a server of %s that refuses %s with %i %s is sent plain requests", async (provider, field, status, message) => {
  const run = await refusedBy(provider, (request) => field.test(wire(request)), { status, message });
  expect([run.kind, run.refused, run.after]).toEqual(["ended", 1, run.before]);
});

test("a model that turns out not to think gets no room for thinking", async () => {
  const error = { status: 400, message: "Unknown field: reasoning_effort" };
  const { model } = await refusedBy("openai-compatible", ({ body }) => body.reasoning_effort, error);
  expect(model.requests.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([24_576, 8_192, 8_192, 8_192]);
});

test("a server that takes no earlier reasoning refuses it once, and not on every turn", async () => {
  const error = { status: 400, message: "'messages.2' : property 'reasoning_content' is unsupported" };
  const run = await refusedBy("openai-compatible", (request) => wire(request).includes("reasoning_content"), error);
  expect([run.kind, run.refused]).toEqual(["ended", 1]);
});

test.each(["Invalid schema for function 'sequentialthinking'", "Invalid schema for function 'set': 'ttl' has no type"])(
  "nothing is learned from an error that stays: %s",
  async (message) => {
    const run = await refusedBy("anthropic", () => true, { status: 400, message });
    expect([run.kind, run.after]).toEqual(["refused", run.before]);
  },
);

test("a window that no error names holds for its own conversation alone", async () => {
  let left = 1;
  const isFull = ({ step }) => step === 2 && left-- > 0;
  const run = await refusedBy("llama-cpp", isFull, { status: 500, message: "Context size has been exceeded." }, 8_000);
  expect([run.kind, run.refused, run.after]).toEqual(["ended", 1, run.before]);
  expect(run.model.requests.filter(({ tools }) => tools.length === 0)).toHaveLength(1);
});
