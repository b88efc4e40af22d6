import { describe, expect, test } from "vitest";
import { byAttempt, call, steps } from "@/demo/scripted-model/by-role";
import { coderInput, contract, runCoder, scriptedSession } from "@/e2e/support/agent-session";
import { PROVIDERS } from "@/server/core/models/providers";

const submit = call("submit_work", { summary: "Done." });
const submitted = { kind: "ended", ending: { kind: "submitted", summary: "Done." } };
const ask = call("request_file", { path: "a.ts", reason: "Needed." });
const wire = (request) => JSON.stringify(request.body);

describe.each(PROVIDERS)("over %s", (provider) => {
  test("a conversation ends, metered exactly as the server counted it", async () => {
    // Ollama reports no cache hits.
    const usage = {
      cacheReadTokens: provider === "ollama" ? 0 : 300,
      cacheWriteTokens: provider === "anthropic" ? 200 : 0,
    };
    const script = steps({ ...ask, text: "Héllo 🙂", reasoning: "Let me think.", usage }, submit);
    const { model, session, host, metered, settled } = await scriptedSession(script, { provider });
    session.model = { ...session.model, effort: "medium" };
    let streamed = "";
    host.onText = (delta) => (streamed += delta);

    expect(await runCoder(session, coderInput())).toEqual(submitted);
    expect(metered()).toEqual(model.usage);
    expect(settled[0]).toMatchObject(usage);
    expect(streamed).toBe("Héllo 🙂");
    expect(model.requests[1]).toMatchObject({ role: "coder", issue: "greet", attempt: 1, step: 1 });
    expect(model.requests[1].results).toMatchObject([{ text: "Granted. Nobody claims it." }]);
    expect(model.requests[1].system).toBe(session.agent.instructions);
    // Bedrock's own models hide their reasoning, and take none back.
    expect(/Let me think\.|signature-/.test(wire(model.requests[1]))).toBe(provider !== "bedrock");
  });

  test.each([true, "cleanly"] as const)("a stream cut (%s) pauses, and none of its calls run", async (cut) => {
    const { session, host, settled } = await scriptedSession(() => ({ ...submit, cut }), { provider });
    expect(await runCoder(session, coderInput())).toMatchObject({ kind: "unavailable" });
    expect(settled).toHaveLength(1);
    expect(settled[0].outputTokens).toBeLessThan(100);
    expect(host.history.map(({ kind }) => kind)).toEqual(["prompt"]);
  });

  test("a 429 pauses until its reset time, after one request that cost nothing", async () => {
    const limited = { status: 429, headers: { "retry-after": "120" } };
    const { model, session, settled } = await scriptedSession(() => limited, { provider });
    const before = Date.now();
    const outcome = await runCoder(session, coderInput());
    expect(outcome.kind).toBe("unavailable");
    expect(outcome.retryAt).toBeGreaterThanOrEqual(before + 120_000);
    expect(outcome.retryAt).toBeLessThanOrEqual(Date.now() + 120_000);
    expect(model.requests).toHaveLength(1);
    expect(settled).toMatchObject([{ inputTokens: 0, outputTokens: 0 }]);
  });

  test.skipIf(provider === "ollama")("a wrong key is refused, naming the variable", async () => {
    const { session } = await scriptedSession(() => submit, { provider });
    const outcome = await runCoder({ ...session, model: { ...session.model, apiKey: "wrong" } }, coderInput());
    expect(outcome).toEqual({
      kind: "refused",
      reason: expect.stringMatching(/was refused.*(_API_KEY|_TOKEN_BEDROCK)/),
    });
  });

  test("malformed arguments go back with the reason", async () => {
    const script = steps(call("submit_work", '{"summary": "cut'), call("submit_work", {}), submit);
    const { model, session } = await scriptedSession(script, { provider });
    expect(await runCoder(session, coderInput())).toEqual(submitted);
    // Gemini's own server rejects them.
    expect(model.requests[1].messages.at(-1).text).toContain("valid JSON");
    expect(model.requests[2].results[0].text).toContain("summary:");
  });

  test("output is capped to what the budget has left", async () => {
    const { model, session, host } = await scriptedSession(() => ask, { provider });
    host.reserve = async () => (model.requests.length === 0 ? { id: "r", maxOutputTokens: 777 } : null);
    expect(await runCoder(session, coderInput())).toEqual({ kind: "budget-spent" });
    expect(model.requests.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([777]);
  });
});

describe("resuming", () => {
  test("from any point of the record, no recorded reply is bought again and no call is repeated", async () => {
    const script = steps({ calls: [...ask.calls, ...ask.calls] }, { text: "Hm." }, submit);
    const whole = await scriptedSession(script);
    await runCoder(whole.session, coderInput());
    const count = (turns, kind) => turns.filter((turn) => turn.kind === kind).length;

    for (let length = 0; length <= whole.host.history.length; length++) {
      const kept = whole.host.history.slice(0, length);
      const { model, session, host } = await scriptedSession(script);
      host.history.push(...structuredClone(kept));
      let asked = 0;
      const requestFile = async () => ({ granted: ++asked > 0, reason: "" });
      expect(await runCoder(session, coderInput({ requestFile }))).toEqual(submitted);
      expect(model.requests).toHaveLength(3 - count(kept, "reply"));
      expect(asked).toBe(Math.max(0, 2 - count(kept, "result")));
      expect(host.history.map(({ kind }) => kind)).toEqual(whole.host.history.map(({ kind }) => kind));
    }
  });

  test("a fix continues the conversation with only what is new, and its own turns", async () => {
    const { model, session } = await scriptedSession(steps(ask, submit));
    session.agent = { ...session.agent, maxTurns: 2 };
    await runCoder(session, coderInput());
    const fix = coderInput({ feedback: ["not ok 1 <greets> & more"] });
    expect(await runCoder({ ...session, promptId: "second", attempt: 2 }, fix)).toEqual(submitted);
    expect(model.requests[2].prompt).toContain("not ok 1 <greets> & more");
    expect(model.requests[2].prompt).not.toContain("Say hello.");
    expect(model.requests[2].messages.slice(0, 3)).toEqual(model.requests[1].messages);
  });

  test("a contract that has changed since the last prompt is given again", async () => {
    const { model, session } = await scriptedSession(() => submit);
    const governance = [{ name: "MISSION.md", text: "THE MISSION" }];
    await runCoder(session, coderInput(), { governance });
    const changed = coderInput({ contract: { ...contract, objective: "Say goodbye." } });
    await runCoder({ ...session, promptId: "second" }, changed, { governance });
    expect(model.requests[1].prompt).toContain("Say goodbye.");
    expect(model.requests[1].prompt).not.toContain("THE MISSION");
    await runCoder({ ...session, promptId: "third" }, coderInput(), { governance });
    expect(model.requests[2].prompt).toContain("Say hello.");
  });

  test("a new prompt closes dangling calls without running them", async () => {
    const { model, session } = await scriptedSession(byAttempt(ask, submit));
    const requestFile = () => Promise.reject(new Error("lease lost"));
    await expect(runCoder(session, coderInput({ requestFile }))).rejects.toThrow("lease lost");
    const next = { ...session, promptId: "second", attempt: 2 };
    expect(await runCoder(next, coderInput({ requestFile }))).toEqual(submitted);
    expect(model.requests[1].results).toMatchObject([{ isError: true, text: expect.stringContaining("interrupted") }]);
  });

  test.each(["anthropic", "openai"] as const)("signed reasoning goes back to %s, and to no other", async (provider) => {
    const { model, session } = await scriptedSession(() => ({ ...submit, reasoning: "Private." }), { provider });
    await runCoder(session, coderInput());
    await runCoder({ ...session, promptId: "second" }, coderInput());
    await runCoder({ ...session, promptId: "third", model: model.access("openai-compatible") }, coderInput());
    expect(wire(model.requests[1])).toContain("signature-");
    expect(wire(model.requests[2])).not.toMatch(/signature-|Private\./);
    const [, , assistant, result] = model.requests[2].body.messages;
    expect(result.tool_call_id).toBe(assistant.tool_calls[0].id);
  });

  test("a person's message is added once", async () => {
    const { model, session, host } = await scriptedSession(() => (model.requests.length < 3 ? ask : submit));
    host.messages = () => (model.requests.length > 0 ? [{ id: "m1", text: "Use tabs." }] : []);
    await runCoder(session, coderInput());
    expect(model.requests.map((request) => wire(request).split("Use tabs.").length - 1)).toEqual([0, 1, 1]);
  });

  test("a notice that comes with the submission costs no further call", async () => {
    const { model, session, host } = await scriptedSession(() => submit);
    host.messages = () => (model.requests.length > 0 ? [{ id: "n1", text: "It has a defect.", isNotice: true }] : []);
    expect([await runCoder(session, coderInput()), model.requests.length]).toEqual([submitted, 1]);
  });
});

describe("a model that misbehaves", () => {
  test.each([{ text: "Looks done to me." }, {}, call("submit_work", {})])(
    "three of %j are no verdict",
    async (reply) => {
      const { model, session } = await scriptedSession(byAttempt(reply, submit));
      expect(await runCoder(session, coderInput())).toMatchObject({ kind: "no-verdict" });
      expect(await runCoder(session, coderInput())).toMatchObject({ kind: "no-verdict" });
      expect(model.requests).toHaveLength(3);
      expect(await runCoder({ ...session, promptId: "second", attempt: 2 }, coderInput())).toEqual(submitted);
    },
  );

  test("it is warned before its turns run out", async () => {
    const { model, session } = await scriptedSession(() => ask);
    const outcome = await runCoder({ ...session, agent: { ...session.agent, maxTurns: 5 } }, coderInput());
    expect(outcome).toEqual({ kind: "no-verdict", reason: expect.stringContaining("all 5 of its turns") });
    expect(model.requests).toHaveLength(5);
    expect(model.requests[3].messages.at(-1).text).toContain("2 replies left");
  });

  test.each([
    '<tool_call>{"name": "submit_work", "arguments": {"summary": "x"}}</tool_call>',
    '```json\n{\n  "name": "write",\n  "arguments": {}\n}\n```',
    'submit_work({"summary": "x"})',
  ])("a call that is quoted within prose is corrected: %j", async (quoted) => {
    const text = `Next I will do this: ${quoted}`;
    const { model, session } = await scriptedSession(steps({ text }, submit), { provider: "openai-compatible" });
    expect(await runCoder(session, coderInput())).toEqual(submitted);
    expect(model.requests[1].messages.at(-1).text).toContain("tool call as text");
  });

  test("a quota notice in place of an answer pauses, and is not kept as a reply", async () => {
    const reset = Math.floor(Date.now() / 1000) + 3600;
    const { session, host } = await scriptedSession(() => ({ text: `Claude AI usage limit reached|${reset}` }));
    expect(await runCoder(session, coderInput())).toMatchObject({ kind: "unavailable", retryAt: reset * 1000 });
    expect(host.history).toHaveLength(1);
  });

  test("a server that is down is an outage that costs nothing", async () => {
    const { model, session, settled } = await scriptedSession(() => submit);
    await model.close();
    expect(await runCoder(session, coderInput())).toMatchObject({ kind: "unavailable" });
    expect(settled).toMatchObject([{ inputTokens: 0 }]);
  });

  test("an abort settles the call in flight, then rejects", async () => {
    const controller = new AbortController();
    const { session, settled } = await scriptedSession(() => {
      controller.abort(new Error("cancelled"));
      return { ...submit, delayMs: 600_000 };
    });
    await expect(runCoder({ ...session, signal: controller.signal }, coderInput())).rejects.toThrow("cancelled");
    expect(settled).toEqual([null]);
  });

  test("the agent's time limit ends the work", async () => {
    const { session } = await scriptedSession(() => ({ ...submit, delayMs: 600_000 }));
    const outcome = await runCoder(
      { ...session, agent: { ...session.agent, sandbox: { timeoutMs: 50 } } },
      coderInput(),
    );
    expect(outcome).toEqual({ kind: "no-verdict", reason: expect.stringContaining("timed out") });
  });
});

describe("a long conversation", () => {
  const longAnswers = coderInput({ requestFile: async () => ({ granted: true, reason: "word ".repeat(2_000) }) });
  const talker = (limit) => {
    let replies = 0;
    return (request) => {
      if (wire(request).length / 4 > limit) return { status: 400, message: "prompt is too long" };
      if (request.tools.length === 0) return { text: "THE SUMMARY" };
      return ++replies < 25 ? call("request_file", { path: `${replies}.ts`, reason: "Needed." }) : submit;
    };
  };

  test.each([
    ["before a known window ends", 40_000, 0],
    ["on an overflow error", undefined, 1],
  ])("is compacted %s", async (_, contextTokens, overflows) => {
    const { model, session, metered } = await scriptedSession(talker(40_000));
    expect(await runCoder({ ...session, model: { ...session.model, contextTokens } }, longAnswers)).toEqual(submitted);
    expect(model.requests.filter(({ reply }) => "status" in reply)).toHaveLength(overflows);
    const [prompt, summary, ...rest] = model.requests.at(-1).messages;
    expect(prompt.text).toContain("Say hello.");
    expect(summary.text).toContain("THE SUMMARY");
    expect(rest.map(({ role }) => role).join(" ")).toMatch(/^(assistant tool ?)+$/);
    expect(metered()).toEqual(model.usage);
  });

  test("a first prompt that cannot fit is refused, not retried", async () => {
    const { model, session } = await scriptedSession(talker(10));
    const outcome = await runCoder(session, coderInput());
    expect(outcome).toEqual({ kind: "refused", reason: expect.stringContaining("larger context") });
    expect(model.requests).toHaveLength(1);
  });

  test("marks the system prompt and the last message for caching", async () => {
    const { model, session } = await scriptedSession(steps(ask, ask, submit));
    await runCoder(session, coderInput());
    const { system, messages } = model.requests[2].body;
    expect(system[0].cache_control).toEqual({ type: "ephemeral" });
    expect(messages.map(({ content }) => "cache_control" in content.at(-1))).toEqual([false, false, true, false, true]);
  });
});
