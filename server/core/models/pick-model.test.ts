import { expect, test } from "vitest";
import { makerOf } from "./maker";
import { connectionsToPickFrom, pickModel } from "./pick-model";
import { nameProblem } from "./unknown-name";

const THERE = "http://models.test";

test.each([
  [{ MISTRAL_API_KEY: "k", OLLAMA_BASE_URL: THERE, ANTHROPIC_API_KEY: "k" }, ["anthropic", "mistral", "ollama"]],
  [{ GEMINI_API_KEY: "k", AWS_BEARER_TOKEN_BEDROCK: "k", VLLM_BASE_URL_LAB: THERE }, ["google", "bedrock", "vllm/lab"]],
  [{ MILLWRIGHT_MODEL: " Bedrock ", ANTHROPIC_API_KEY: "k" }, ["bedrock"]],
  [
    { AWS_ACCESS_KEY_ID: "a", AWS_SECRET_ACCESS_KEY: "s", AWS_REGION: "r", AWS_ENDPOINT_URL_BEDROCK_RUNTIME: THERE },
    [],
  ],
  [{ GOOGLE_CLOUD_PROJECT: "p", GOOGLE_API_KEY: "k", GOOGLE_GEMINI_BASE_URL: THERE }, []],
  [{ AZURE_TENANT_ID: "t", AZURE_CLIENT_ID: "c", AZURE_CLIENT_SECRET: "s", AZURE_OPENAI_ENDPOINT: THERE }, []],
  [{ AZURE_API_KEY: "k", OLLAMA_API_KEY: "k", OPENAI_API_KEY_OLD: "k", ANTHROPIC_API_KEY: " " }, []],
])("with %j, a model may be picked from %j", (env, connections) => {
  expect(connectionsToPickFrom(env)).toEqual(connections);
});

test("a name with no provider, and a list with nothing to pick, say what to write", () => {
  expect(() => connectionsToPickFrom({ MILLWRIGHT_MODEL: "large-2" })).toThrow(/Write PROVIDER:NAME/);
  expect(() => pickModel({ id: "vllm/lab:any" }, null)).toThrow(/no list.*vllm\/lab:NAME/);
});

const LIST = [
  { name: "small-5", facts: {} },
  { name: "large-5-20261001", facts: {} },
  { name: "large-4-20250101", stage: "retired", facts: {} },
  { name: "maker/other", aliases: ["also"], facts: {} },
  { name: "pulled:latest", facts: {} },
];

test.each(["large-5", "Small-5", "models/small-5", "small-5@default", "also", "maker/other:nitro", "pulled"])(
  "%s is a listed model's name",
  (name) => expect(nameProblem({ id: `ollama:${name}` }, LIST)).toBeNull(),
);

test("a name is surely wrong only if it is retired, or its server lists every name", () => {
  expect(nameProblem({ id: "anthropic:large-4" }, LIST)).toEqual({
    text: expect.stringMatching(
      /^anthropic:large-4 is retired\. These exist, nearest first: anthropic:large-5-20261001, /,
    ),
    isSure: true,
  });
  expect(nameProblem({ id: "anthropic:smal-5" }, LIST)).toEqual({
    text: expect.stringContaining("nearest first: anthropic:small-5, "),
    isSure: false,
  });
  expect(nameProblem({ id: "ollama:pulled:70b" }, LIST)?.isSure).toBe(true);
  expect(nameProblem({ id: "ollama:pulled:70b" }, null)).toBeNull();
});

test.each([
  ["bedrock", "anthropic.new-9-v1:0", "anthropic"],
  ["bedrock", "us-gov.anthropic.new-9", "anthropic"],
  ["bedrock", "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.amazon.new-v1:0", "amazon"],
  ["bedrock", "qwen.qwen3.5-new", "qwen"],
  ["bedrock", "arn:aws:bedrock:eu-west-1:1:application-inference-profile/a1b2", undefined],
  ["vertex", "claude-new-9@20280101", "anthropic"],
  ["vertex", "gemini-9", "google"],
  ["openrouter", "~anthropic/new-latest", "anthropic"],
])("on %s, with no list, %s is made by %s", (provider, name, maker) => {
  expect(makerOf(provider, name)).toBe(maker);
});
