import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { contextWindow, costUsd, dearestPrice } from "./price";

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

const input = { inputTokens: 100_000, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

test.each([
  ["anthropic/team:claude-sonnet-5", undefined, 2],
  ["anthropic:claude-sonnet-5", "https://gateway.example", 2],
  ["openai:gpt-5.4", undefined, 2.5],
  ["google:models/gemini-2.5-pro", undefined, 1.25],
  ["bedrock:global.anthropic.claude-sonnet-5-5", undefined, 2],
  ["bedrock:eu.anthropic.claude-sonnet-5-5", undefined, 2.2],
  ["bedrock:arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-sonnet-5-5", undefined, 2],
  ["bedrock:us.openai.gpt-5.4", undefined, 2.75],
  ["bedrock:arn:aws:bedrock:us-east-1:1:application-inference-profile/abc", undefined, null],
  ["vertex:claude-haiku-4-5@20251001", undefined, 1],
  ["vertex:publishers/google/models/gemini-2.5-pro", undefined, 1.25],
  ["azure:gpt-5.4", undefined, 2.5],
  ["azure:prod-chat", undefined, null],
  ["mistral:devstral-2512", undefined, 0.4],
  ["openrouter:anthropic/claude-sonnet-5:nitro", undefined, 2],
  ["openrouter:deepseek/deepseek-chat:free", undefined, 0],
  ["openai-compatible/eu:gpt-5.4", "https://eu.api.openai.com/v1", 2.5],
  ["openai-compatible:gemini-2.5-pro", "https://generativelanguage.googleapis.com/v1beta/openai", 1.25],
  ["ollama:deepseek-chat", undefined, null],
  ["llama-cpp:gpt-5.4", undefined, null],
  ["vllm:gpt-5.4", undefined, null],
])("a million tokens to %s at %s cost %s", (model, baseUrl, perMillion) => {
  const usd = costUsd({ model, baseUrl, usage: input });
  expect(usd && Number((usd * 10).toFixed(6))).toBe(perMillion);
});

const own = { inputPerMillion: 2, outputPerMillion: 10 };

test.each([
  ["its listed price", "anthropic:claude-sonnet-5", undefined, 2.5, 4],
  [
    "twice the input, where the list has only the brief write",
    "openrouter:anthropic/claude-sonnet-5",
    undefined,
    2.5,
    4,
  ],
  ["no more, where writes cost no extra", "openrouter:deepseek/deepseek-chat", undefined, 0.38, 0.38],
  ["no more, where no cache lasts an hour", "openai:gpt-6-sol", undefined, 2.5, 2.5],
  ["as input, by an own price without the cache", "anthropic:x", own, 2, 2],
  ["twice the input, by an own price with dearer writes", "anthropic:x", { ...own, cacheWritePerMillion: 2.5 }, 2.5, 4],
])("a write for an hour costs %s, and is what a call reserves", (_, model, override, brief, hour) => {
  const pricing = (usage) => costUsd({ model, override, usage });
  const half = { ...input, cacheWriteTokens: 100_000, hourCacheWriteTokens: 50_000 };
  expect(pricing(half) * 10).toBeCloseTo((brief + hour) / 2, 6);
  expect(dearestPrice(pricing, 100_000).input * 10).toBeCloseTo(hour, 6);
});

test("no call costs more than was reserved for it, even where its counts do not add up", () => {
  const models = ["anthropic:claude-sonnet-4-5", "openrouter:anthropic/claude-sonnet-5", "openai:gpt-6-sol"];
  const count = fc.nat(150_000);
  assertProperty(
    fc.property(fc.constantFrom(...models), count, count, count, count, count, (model, ...counts) => {
      const [inputTokens, cacheReadTokens, cacheWriteTokens, hourCacheWriteTokens, outputTokens] = counts;
      const pricing = (usage) => costUsd({ model, usage });
      const usd = pricing({ inputTokens, cacheReadTokens, cacheWriteTokens, hourCacheWriteTokens, outputTokens });
      const most = dearestPrice(pricing, Math.max(inputTokens, cacheReadTokens + cacheWriteTokens));
      expect(usd).toBeGreaterThanOrEqual(0);
      expect(usd).toBeLessThanOrEqual(most.input + most.perOutputToken * outputTokens + 1e-9);
    }),
    { numRuns: 30 },
  );
});
