import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call, steps } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { tempDir } from "./support/git-fixture";
import { runCli } from "./support/instance";

async function runAgent(fields, script, env = {}) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  const file = join(tempDir(), "AGENT.md");
  await writeFile(file, `---\nname: counter\ndescription: Counts.\n${fields}\n---\nCount carefully.\n`);
  const options = { home: tempDir(), env: { ...model.env(), ...env } };
  return { model, ...(await runCli(["agent", "run", file, "--prompt", "How many?"], options)) };
}

test("an agent works in an empty sandbox, and its answer, without escapes, is all of standard output", async () => {
  const script = steps(call("bash", { command: "echo $PWD $(ls) $((6 * 7))$ANTHROPIC_API_KEY" }), ({ results }) => ({
    text: `\u001b[8m${results[0].text}`,
  }));
  const { model, exitCode, stdout } = await runAgent("model: anthropic:its-own\ntools: [bash]", script);
  expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: "/workspace 42" });
  const expected = {
    role: "counter",
    model: "its-own",
    system: "Count carefully.",
    prompt: "How many?",
    tools: ["bash"],
  };
  expect(model.requests[0]).toMatchObject(expected);
});

test("with only a key, it picks a model and says which, on standard error", async () => {
  const { model, exitCode, stdout, stderr } = await runAgent("", () => ({ text: "Two." }), { MILLWRIGHT_MODEL: "" });
  expect([exitCode, stdout, model.requests[0].model]).toEqual([0, "Two.", "scripted"]);
  expect(stderr).toMatch(/picked anthropic:scripted\. To choose another, set MILLWRIGHT_MODEL/);
});

test.each([
  ["sandbox: { timeout: 1s }", {}, /timed out after 1s/],
  ["maxTurns: many", {}, /AGENT.md: "maxTurns" is not valid/],
  ["", { MILLWRIGHT_MODEL: "", ANTHROPIC_API_KEY: "" }, /No model is set/],
  ["", { ANTHROPIC_API_KEY: "wrong" }, /was refused.*ANTHROPIC_API_KEY/],
])("with %j and %j it exits 1 with one message", async (fields, env, message) => {
  const { exitCode, stdout, stderr } = await runAgent(
    fields,
    () => call("bash", { command: "tail -f /dev/null" }),
    env,
  );
  expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: "" });
  expect(stderr).toMatch(message);
  expect(stderr).not.toContain("\n");
});
