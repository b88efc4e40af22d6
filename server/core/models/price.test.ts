import { expect, test } from "vitest";
import { contextWindow, costUsd } from "./price";

const usage = { inputTokens: 100_000, cacheReadTokens: 60_000, cacheWriteTokens: 20_000, outputTokens: 10_000 };

test("cached input is priced at its own rates", () => {
  // $3, $0.30, $3.75 and $15 a million.
  expect(costUsd({ model: "anthropic:claude-sonnet-4-5", usage })).toBeCloseTo(0.06 + 0.018 + 0.075 + 0.15);
});

test("an override wins", () => {
  const override = { inputPerMillion: 1, outputPerMillion: 2, cacheReadPerMillion: 0 };
  expect(costUsd({ model: "anthropic:claude-sonnet-4-5", usage, override })).toBeCloseTo(0.06);
});

test("an unknown price is unknown, and so is a known name on a local server", () => {
  expect(costUsd({ model: "anthropic:scripted", usage })).toBeNull();
  const model = "openai-compatible:deepseek-chat";
  expect(costUsd({ model, usage, baseUrl: "http://localhost:11434/v1" })).toBeNull();
  expect(costUsd({ model, usage, baseUrl: "https://api.deepseek.com/v1" })).toBeGreaterThan(0);
});

test("the context window comes from the table", () => {
  expect(contextWindow("openai:gpt-4o")).toBe(128_000);
  expect(contextWindow("openai:scripted")).toBeNull();
});
