import { afterEach, expect, test, vi } from "vitest";
import { serverLimits } from "./server-limits";

afterEach(() => vi.unstubAllEnvs());

test("the limits are those of one connection alone, and a bad one names its variable", () => {
  vi.stubEnv("OPENAI_COMPATIBLE_CONTEXT_TOKENS", " 8192\r");
  vi.stubEnv("OPENAI_COMPATIBLE_OUTPUT_TOKENS", "500");
  expect(serverLimits("openai-compatible:x")).toEqual({ contextTokens: 8192, outputTokens: 500 });
  expect(serverLimits("anthropic:x")).toEqual({});
  vi.stubEnv("LLAMA_CPP_CONTEXT_TOKENS_GPU_BOX", "4096");
  expect(serverLimits("llama-cpp/gpu-box:x")).toEqual({ contextTokens: 4096 });
  for (const other of ["llama-cpp:x", "openai-compatible/lab:x"]) expect(serverLimits(other)).toEqual({});
  vi.stubEnv("OPENAI_COMPATIBLE_CONTEXT_TOKENS", "8k");
  expect(() => serverLimits("openai-compatible:x")).toThrow(/CONTEXT_TOKENS must be a whole number/);
});
