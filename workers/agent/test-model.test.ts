import { expect, test } from "vitest";
import { byRole, call } from "@/demo/scripted-model/by-role";
import { scriptedSession } from "@/e2e/support/agent-session";
import { PROVIDERS } from "@/server/core/models/providers";
import { testModel } from "./test-model";

test("the model is sent its own reply, its reasoning and the tool's result, with room to think", async () => {
  const { session, model } = await scriptedSession(byRole({}));
  expect(await testModel(session.model)).toEqual({ ok: true });
  const [, { body }] = model.requests;
  expect(JSON.stringify(body.messages)).toMatch(/The code comes first.*look_up_code.*tool_result.*K\d{4}/);
  expect(body.max_tokens).toBeGreaterThan(8_000);
});

test.each(PROVIDERS)("%s passes with its key, and not with another", async (provider) => {
  const { session, model } = await scriptedSession(byRole({}), { provider });
  expect([await testModel(session.model), model.refusals]).toEqual([{ ok: true }, []]);
  // Ollama's own server takes any key.
  if (provider === "ollama") return;
  const mistyped = await testModel({ ...session.model, apiKey: "wrong" });
  expect(mistyped).toEqual({ ok: false, reason: expect.stringMatching(/The key for .* was refused/) });
});

test("a missing key is named, and nothing is sent", async () => {
  const { session, model } = await scriptedSession(byRole({}));
  const { reason } = await testModel({ ...session.model, apiKey: undefined });
  expect([reason, model.requests]).toEqual([expect.stringContaining("has no API key"), []]);
});

test.each(["bedrock", "vertex", "azure"])("%s takes its own kind of account in place of a key", async (provider) => {
  const { model } = await scriptedSession(byRole({}));
  const access = model.access(provider, { identity: true });
  expect([access.apiKey, await testModel(access), model.refusals]).toEqual([undefined, { ok: true }, []]);
});

test.each([
  ["only talks", { text: "OK" }, /cannot call tools/],
  ["guesses", call("submit_code", { code: "K1" }), /could not use the result/],
  [
    "is refused its second request",
    (request) => (request.step === 0 ? byRole({})(request) : { status: 400, message: "Missing a signature" }),
    /Missing a signature/,
  ],
])("a model that %s fails the test", async (_, script, reason) => {
  const { session } = await scriptedSession(byRole({ "key-test": script }));
  expect(await testModel(session.model)).toEqual({ ok: false, reason: expect.stringMatching(reason) });
});
