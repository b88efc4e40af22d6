import { afterEach, expect, test, vi } from "vitest";
import { serverLimits } from "./server-limits";

afterEach(() => vi.unstubAllEnvs());

test("the limits are those of the compatible server alone, and a bad one names its variable", () => {
  vi.stubEnv("OPENAI_COMPATIBLE_CONTEXT_TOKENS", " 8192\r");
  vi.stubEnv("OPENAI_COMPATIBLE_OUTPUT_TOKENS", "500");
  expect(serverLimits("openai-compatible:x")).toEqual({ contextTokens: 8192, outputTokens: 500 });
  expect(serverLimits("anthropic:x")).toEqual({});
  vi.stubEnv("OPENAI_COMPATIBLE_CONTEXT_TOKENS", "8k");
  expect(() => serverLimits("openai-compatible:x")).toThrow(/CONTEXT_TOKENS must be a whole number/);
});
