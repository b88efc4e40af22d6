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
