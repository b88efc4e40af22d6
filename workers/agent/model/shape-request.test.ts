import { describe, expect, onTestFinished, test } from "vitest";
import { call } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { coderInput, runCoder, scriptedSession } from "@/e2e/support/agent-session";
import { SERVED_MODELS } from "@/e2e/support/served-models";

const submit = call("submit_work", { summary: "Done." });
const submitted = { kind: "ended", ending: { kind: "submitted", summary: "Done." } };
const wire = ({ body }) => JSON.stringify(body);
const MINUTE = 60_000;

describe.each(SERVED_MODELS)("on $title", ({ title, provider, names, choice, catalogue, caches }) => {
  /** A coder that thinks, and makes two calls in each reply until `isDone`. Each result has about 500 tokens. */
  async function thinker(isDone, access = {}) {
    const script = ({ tools }) => {
      const turn = model.requests.length;
      if (tools.length === 0) return { text: `Summary ${turn}.` };
      const calls = ["a", "b"].map((name) => ({
        tool: "request_file",
        input: { path: name + turn, reason: "Needed." },
      }));
      return { ...(isDone(turn) ? submit : { calls }), reasoning: `Thought ${turn}.` };
    };
    const model = await startScriptedModel(script, { catalogue });
    onTestFinished(() => model.close());
    const { session, host } = await scriptedSession(script);
    session.model = { ...model.access(provider, choice), effort: "medium", mayWait: true, ...access };
    const input = coderInput({ requestFile: async () => ({ granted: true, reason: "word ".repeat(400) }) });
    async function run(changes = {}, more = {}) {
      const outcome = await runCoder({ ...session, ...changes }, { ...input, ...more });
      expect(model.refusals.map(({ rule, message }) => `${rule}: ${message}`)).toEqual([]);
      return outcome;
    }
    return { model, session, host, run };
  }

  test("thinking is asked for, goes back through a message and a fix, and the cache outlasts a slow gate", async () => {
    const { model, host, run } = await thinker((turn) => turn >= 4);
    host.messages = () => (model.requests.length > 1 ? [{ id: "m", text: "Use tabs." }] : []);
    expect(await run()).toEqual(submitted);
    model.advanceClock(25 * MINUTE);
    host.history.splice(0, Infinity, ...JSON.parse(JSON.stringify(host.history)));
    expect(await run({ promptId: "fix" }, { feedback: ["not ok 1"] })).toEqual(submitted);

    expect(wire(model.requests[0])).toMatch(/"(thinking|thinkingConfig|reasoning\w*|enable_thinking)":/);
    const [before, after] = model.requests.slice(-2);
    // Where a provider hides the thought, its signature goes back in its place.
    const thoughts = /Thought \d\.|"(thoughtSignature|signature|encrypted_content|data)":"(?!skip)/g;
    if (title !== "bedrock amazon") expect(wire(after).match(thoughts)?.length).toBeGreaterThanOrEqual(4);
    // Gemini's and Mistral's caches have no lifetime to ask for.
    const lasts = caches && !/google|mistral/.test(title);
    if (lasts) expect(after.usage.cacheReadTokens).toBeGreaterThan(before.usage.inputTokens * 0.9);
  });

  test("nothing is refused after new instructions, new tools, compactions or another model in mid-turn", async () => {
    const { model, session, host, run } = await thinker((turn) => turn >= 30, { contextTokens: 16_000 });
    const { reserve } = host;
    /** Stops with results unanswered, as a spent budget does. */
    const runUntil = (requests, changes) => {
      host.reserve = async (asked) => (model.requests.length < requests ? reserve(asked) : null);
      return run(changes);
    };
    const agent = { ...session.agent, instructions: "You are another coder." };
    await runUntil(2);
    await runUntil(4, { agent, promptId: "second" });
    await runUntil(6, { agent: { ...agent, tools: ["read", "write"] }, promptId: "second" });
    await runUntil(8, { agent, promptId: "second", model: { ...session.model, id: `${provider}:${names[1]}` } });
    expect(await runUntil(40, { agent, promptId: "second" })).toEqual(submitted);
    expect(host.history.filter(({ kind }) => kind === "compaction").length).toBeGreaterThanOrEqual(2);
    expect(wire(model.requests[6])).not.toMatch(/Thought \d/);
  });
});

test("Claude's reasoning from before a change is left out, and that from after it is kept and cached", async () => {
  const script = () => ({ ...submit, reasoning: `Thought ${model.requests.length}.` });
  const { model, session } = await scriptedSession(script);
  const agent = { ...session.agent, instructions: `${session.agent.instructions} Be brief.` };
  await runCoder(session, coderInput());
  for (const promptId of ["second", "third", "fourth"]) await runCoder({ ...session, agent, promptId }, coderInput());
  const thoughts = model.requests.map((request) => wire(request).match(/Thought \d/g) ?? []);
  expect(thoughts).toEqual([[], [], ["Thought 2"], ["Thought 2", "Thought 3"]]);
  expect(model.requests[3].usage.cacheReadTokens).toBeGreaterThan(model.requests[2].usage.cacheReadTokens);
});

test.each([
  ["effort", "high", { thinking: { type: "adaptive" }, output_config: { effort: "high" }, max_tokens: 48_384 }],
  ["budget", "medium", { thinking: { type: "enabled", budget_tokens: 8_192 }, max_tokens: 40_192 }],
  ["none", "high", { thinking: undefined, max_tokens: 32_000 }],
])("a Claude whose thinking is %s is asked for %s in its own way, with room", async (thinking, effort, body) => {
  const model = await startScriptedModel(() => submit, { catalogue: [{ name: "scripted", thinking }] });
  onTestFinished(() => model.close());
  const { session } = await scriptedSession(() => submit);
  await runCoder({ ...session, model: { ...model.access(), effort } }, coderInput());
  expect(model.requests.map((request) => ({ thinking: undefined, ...request.body }))).toMatchObject([body]);
});

test("a chat template gets another model's calls one at a time, and llama.cpp's long ids short", async () => {
  const { model, session, host } = await scriptedSession(() => submit, { provider: "llama-cpp" });
  const exchange = (by, ids) => [
    {
      kind: "reply",
      model: by,
      contextTokens: 0,
      parts: ids.map((id) => ({ type: "call", id, tool: "glob", input: {} })),
    },
    ...ids.map((callId) => ({ kind: "result", callId, tool: "glob", output: callId, isError: false })),
  ];
  host.history.push({ kind: "prompt", id: "first", text: "Go.", system: "You code." });
  host.history.push(...exchange("openai:other", ["a", "b"]), ...exchange(session.model.id, ["c".repeat(32), "d.1"]));
  await runCoder(session, coderInput());
  const short = expect.stringMatching(/^\w{9}$/);
  const sent = model.requests[0].body.messages
    .slice(2)
    .map((each) => each.tool_calls?.map(({ id }) => id) ?? each.content);
  expect(sent).toEqual([[short], "a", [short], "b", [short, "d.1"], "c".repeat(32), "d.1"]);
});
