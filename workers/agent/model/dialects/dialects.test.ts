import { expect, onTestFinished, test } from "vitest";
import { call } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { coderInput, runCoder, scriptedSession } from "@/e2e/support/agent-session";

const submit = call("submit_work", { summary: "Done." });

/** A coder says `said` as it asks for a file, is told `said` too, and submits. This gives the rules that it broke. */
async function rulesBroken(provider, entry, said = "First, a file.") {
  const asking = { ...call("request_file", { path: "a", reason: said }), text: said };
  const script = ({ messages }) => (messages.some(({ role }) => role === "tool") ? submit : asking);
  const model = await startScriptedModel(script, { catalogue: { [provider]: [entry] } });
  onTestFinished(() => model.close());
  const { session } = await scriptedSession(script);
  session.model = { ...model.access(provider, { name: entry.name }), mayWait: true };
  const input = coderInput({ requestFile: async () => ({ granted: true, reason: said }) });
  expect(await runCoder(session, input)).toMatchObject({ ending: { kind: "submitted" } });
  return model.refusals.map(({ rule }) => rule);
}

test.each(["meta", "mistral"])(
  "on Bedrock, %s's model gets its calls back without the text beside them",
  async (maker) => {
    expect(await rulesBroken("bedrock", { name: `${maker}.scripted`, maker, thinking: "none" })).toEqual([]);
  },
);

test("an early Claude on Bedrock refuses an hour's cache only once", async () => {
  const early = { name: "us.anthropic.early", maker: "anthropic", thinking: "budget", released: "2025-05-01" };
  expect(await rulesBroken("bedrock", early)).toEqual(["cache points only where the model takes them"]);
});

test("half a character in a reply, a call or a result never reaches Claude", async () => {
  expect(await rulesBroken("anthropic", { name: "scripted" }, "Cut 😀".slice(0, -1))).toEqual([]);
});
