import { expect, onTestFinished, test } from "vitest";
import { call } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { installCommand } from "@/server/core/agents/harness";
import { coderInput, contract, runCoder, sandboxWith, scriptedSession } from "../support/agent-session";
import { agents, HARNESS_HOME, INSTALL_MS } from "../support/outside-agents";

process.env.MILLWRIGHT_HOME = HARNESS_HOME;

const LONG = coderInput({ contract: { ...contract, objective: "Say hello, at length. ".repeat(900) } });
const CUT = { kind: "refused", reason: expect.stringMatching(/4,?096 tokens.*OLLAMA_CONTEXT_LENGTH/) };

/** A coder on an Ollama that loads its model with this window. */
async function onOllama(loadedWindow, reply = call("give_up", { reason: "Enough." })) {
  const model = await startScriptedModel(() => reply, { catalogue: [{ name: "scripted", loadedWindow }] });
  onTestFinished(() => model.close());
  const { session, host } = await scriptedSession(() => reply);
  return { host, session: { ...session, model: model.access("ollama") } };
}

test.each(["ollama", "openai-compatible"])("as %s, a reply to a prompt that Ollama cut is not acted on", async (as) => {
  const { session, host } = await onOllama(4_096);
  session.model = { id: `${as}:scripted`, baseUrl: `${session.model.baseUrl}/v1` };
  expect(await runCoder(session, LONG)).toMatchObject(CUT);
  expect(host.history.map(({ kind }) => kind)).toEqual(["prompt"]);
});

test("a prompt that seemed to fit was cut if Ollama counts a whole window of it", async () => {
  const { session } = await onOllama(4_096, {
    ...call("give_up", { reason: "Enough." }),
    usage: { inputTokens: 4_096 },
  });
  expect(await runCoder(session, coderInput())).toMatchObject(CUT);
});

test("with room for the prompt, Ollama's reply counts", async () => {
  const { session } = await onOllama(32_768);
  expect(await runCoder(session, LONG)).toMatchObject({ kind: "ended", ending: { kind: "gave-up" } });
});

test("an outside agent is not given the reply to a cut prompt", { timeout: INSTALL_MS }, async () => {
  const { harness, shell } = agents["claude-code"];
  const { session } = await onOllama(4_096, { calls: [shell("touch made")] });
  const workspace = await sandboxWith({ a: "" }, { programs: installCommand(harness) });
  expect(await runCoder({ ...session, harness, workspace: async () => workspace }, LONG)).toMatchObject(CUT);
  expect((await workspace.exec({ command: "ls", timeoutMs: 30_000 })).output).toBe("a\n");
});
