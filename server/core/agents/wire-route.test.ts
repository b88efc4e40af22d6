import { expect, test } from "vitest";
import { PROVIDERS } from "@/server/core/models/providers";
import { harnessProblem } from "./harness";
import { wireRoute } from "./wire-route";

const AZURE = "https://team.services.ai.azure.com";

test.each([
  ["anthropic", undefined, "messages", "https://api.anthropic.com/v1/messages x-api-key max_tokens"],
  ["anthropic", undefined, "chat", "https://api.anthropic.com/v1/chat/completions authorization max_tokens"],
  ["openai", undefined, "chat", "https://api.openai.com/v1/chat/completions authorization max_completion_tokens"],
  ["azure", AZURE, "responses", `${AZURE}/openai/v1/responses api-key max_output_tokens`],
  ["azure", AZURE, "chat", `${AZURE}/openai/v1/chat/completions api-key max_completion_tokens`],
  ["azure", AZURE, "messages", `${AZURE}/anthropic/v1/messages x-api-key max_tokens`],
  ["deepseek", undefined, "messages", "https://api.deepseek.com/anthropic/v1/messages x-api-key max_tokens"],
  ["deepseek", undefined, "responses", "https://api.deepseek.com/responses authorization max_output_tokens"],
  ["openrouter", undefined, "messages", "https://openrouter.ai/api/v1/messages authorization max_tokens"],
  ["vllm", "http://gpu:8000", "messages", "http://gpu:8000/v1/messages authorization max_tokens"],
  ["openai-compatible", "http://proxy/v1/", "messages", "http://proxy/v1/messages x-api-key max_tokens"],
])("%s at %s is reached in %s", (provider, baseUrl, protocol, expected) => {
  const { url, keyHeader, outputField } = wireRoute({ id: `${provider}:m`, baseUrl }, protocol);
  expect(`${url} ${keyHeader} ${outputField}`).toBe(expected);
});

test.each([
  ["https://api.deepseek.com/anthropic/v1", "messages"],
  [`${AZURE}/anthropic/v1`, "messages"],
  ["https://openrouter.ai/api/v1", "messages"],
  ["https://api.anthropic.com/v1", "messages"],
  [`${AZURE}/openai/v1`, "responses"],
  ["https://generativelanguage.googleapis.com/v1beta/openai", "chat/completions"],
])("a compatible server at the known host %s keeps the address that it was given for %s", (baseUrl, path) => {
  expect(wireRoute({ id: "openai-compatible:m", baseUrl }, path.split("/")[0]).url).toBe(`${baseUrl}/${path}`);
});

test.each([
  ["claude-code", ["openai", "google", "bedrock", "vertex", "mistral"]],
  ["codex", ["anthropic", "google", "bedrock", "vertex", "mistral", "ollama", "llama-cpp"]],
  ["acp", ["bedrock", "vertex"]],
])("%s is refused on the providers that cannot serve it", (kind, refused) => {
  expect(PROVIDERS.filter((provider) => harnessProblem({ kind }, `${provider}:m`))).toEqual(refused);
});

test("a refusal names its cause and the way out, also for a known host behind a compatible server", () => {
  expect(harnessProblem({ kind: "claude-code" }, "openai-compatible:m", "https://api.mistral.ai/v1")).toMatch(
    /^Claude Code cannot use openai-compatible:m, as the gateway cannot reach Mistral .* anthropic, azure,/,
  );
  expect(harnessProblem({ kind: "codex" }, "ollama:m")).toContain("Ollama does not take its tools");
});
