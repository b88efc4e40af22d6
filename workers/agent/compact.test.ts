import { expect, test } from "vitest";
import { call } from "@/demo/scripted-model/by-role";
import { coderInput, runCoder, scriptedSession } from "@/e2e/support/agent-session";

test("a message that fills the window is not summarised before a model has read it", async () => {
  const submit = { text: "word ".repeat(3_000), ...call("submit_work", { summary: "Done." }) };
  const { model, session, host } = await scriptedSession(({ tools }) =>
    tools.length > 0 ? submit : { text: "Summary" },
  );
  const text = "Use tabs. ".repeat(2_500);
  host.messages = () => (model.requests.length > 0 ? [{ id: "long", text }] : []);
  await runCoder({ ...session, model: { ...session.model, contextTokens: 16_000 } }, coderInput());
  expect(model.requests.map(({ tools }) => tools.length > 0)).toEqual([true, false, true]);
  expect(model.requests[2].prompt).toContain(text);
});

/** A coder whose every turn adds about `tokens`, until it has had `turns`. */
async function grow({ turns, tokens, contextTokens, summary }) {
  let turn = 0;
  const { model, session, host } = await scriptedSession(({ tools, prompt }) => {
    if (tools.length === 0) return summary(prompt);
    return ++turn < turns
      ? call("request_file", { path: `${turn}.ts`, reason: "." })
      : call("give_up", { reason: "." });
  });
  const requestFile = async () => ({ granted: true, reason: "word".repeat(tokens) });
  const access = { ...model.access("anthropic", { name: "scripted-strong" }), contextTokens };
  await runCoder({ ...session, model: access }, coderInput({ requestFile }));
  return { model, summaries: host.history.flatMap((each) => each.summary ?? []) };
}

test("a conversation is compacted by 200,000 tokens, however large the window", async () => {
  const { model, summaries } = await grow({ turns: 25, tokens: 10_000, summary: () => ({ text: "Summary" }) });
  expect(summaries).toEqual(["Summary"]);
  const sizes = model.requests.map(({ usage }) => usage.inputTokens);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(200_000);
  expect(Math.max(...sizes)).toBeGreaterThan(180_000);
});

test("a summary that was cut off is asked for again, shorter, and is never kept", async () => {
  const cut = { text: "The first half of a summ", atOutputLimit: true };
  const small = { turns: 8, tokens: 1_500, contextTokens: 16_000 };
  const once = await grow({ ...small, summary: (prompt) => (/1000 words/.test(prompt) ? cut : { text: "Whole." }) });
  expect(once.summaries).toEqual(["Whole."]);
  expect(once.model.requests.filter(({ tools }) => tools.length === 0)).toHaveLength(2);

  const always = await grow({ ...small, summary: () => cut });
  expect(always.summaries).toEqual([expect.stringContaining("Say hello.")]);
  expect(always.summaries[0]).not.toContain("first half");
});

test("a summary is asked for without the replies' reasoning, and does not switch thinking on", async () => {
  const script = ({ tools, messages }) => {
    if (tools.length === 0) return { text: "Summary" };
    if (model.requests.length > 6) return call("give_up", { reason: "." });
    return { ...call("request_file", { path: `${messages.length}.ts`, reason: "." }), reasoning: "A private thought." };
  };
  const { model, session } = await scriptedSession(script, { provider: "vllm" });
  const requestFile = async () => ({ granted: true, reason: "word".repeat(3_000) });
  session.model = { ...session.model, contextTokens: 16_000, effort: "off" };
  await runCoder(session, coderInput({ requestFile }));
  const { body, prompt } = model.requests.find(({ tools }) => tools.length === 0);
  expect([body.chat_template_kwargs.enable_thinking, prompt.includes("private thought")]).toEqual([false, false]);
});
