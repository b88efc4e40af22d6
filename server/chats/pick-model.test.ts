import { expect, test } from "vitest";
import { modelAtProvider, modelNamed } from "./pick-model";

test.each([
  ["small", "openai/eu:big", "openai/eu:small"],
  ["name:8b", "ollama/lab:other", "ollama/lab:name:8b"],
  ["maker.name-v1:0", "bedrock:other", "bedrock:maker.name-v1:0"],
  ["deepseek/name:free", "openrouter:other", "openrouter:deepseek/name:free"],
  ["OpenAI-compatible/Lab:name", "ollama:other", "openai-compatible/lab:name"],
])("/model %s after %s is %s", (given, current, id) => {
  expect(modelNamed(given, current)).toBe(id);
});

test("/provider takes the model of that very connection", () => {
  const known = ["ollama:first", "ollama/lab:second"];
  expect(known.map((id) => modelAtProvider(id.split(":")[0], known))).toEqual(known);
});
