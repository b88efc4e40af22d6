import { expect, test } from "vitest";
import { accessFromEnv, accessProblem, apiRoot } from "./endpoint";
import { parseModelId } from "./model-id";

test.each(["", "gpt-5", "gogle:gemini", "openai:"])("%j is not a model", (id) => {
  expect(() => parseModelId(id)).toThrow("Write PROVIDER:NAME");
});

test.each([
  ["anthropic:x", {}, "https://api.anthropic.com/v1"],
  ["anthropic:x", { ANTHROPIC_BASE_URL: "http://gateway/anthropic/" }, "http://gateway/anthropic/v1"],
  ["anthropic:x", { ANTHROPIC_BASE_URL: "http://gateway/v1" }, "http://gateway/v1"],
  ["openai:x", { OPENAI_BASE_URL: "" }, "https://api.openai.com/v1"],
  ["openai:x", { OPENAI_BASE_URL: "http://gateway/openai" }, "http://gateway/openai"],
])("%s with %j is called at %s", (id, env, root) => {
  expect(apiRoot(accessFromEnv(id, env))).toBe(root);
});

test("a compatible server needs an address but no key, and never gets OpenAI's", () => {
  const access = (env) => accessFromEnv("openai-compatible:x", { OPENAI_API_KEY: "k", ...env });
  expect(access({}).apiKey).toBeUndefined();
  expect(accessProblem(access({}))).toContain("OPENAI_COMPATIBLE_BASE_URL");
  expect(accessProblem(access({ OPENAI_COMPATIBLE_BASE_URL: "localhost:11434" }))).toContain("http://");
  expect(accessProblem(access({ OPENAI_COMPATIBLE_BASE_URL: "http://localhost:11434/v1" }))).toBeNull();
});

test("a subscription token is not taken for an API key", () => {
  expect(accessProblem({ id: "anthropic:x", apiKey: "sk-ant-oat01-x" })).toContain("subscription token");
});
