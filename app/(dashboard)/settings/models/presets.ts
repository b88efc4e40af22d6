import type { Provider } from "@/server/core/models/providers";

export const PROVIDER_NAMES: Partial<Record<Provider, string>> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  "openai-compatible": "OpenAI-compatible",
};

export interface Preset {
  name: string;
  provider: Provider;
  baseUrl: string;
}

export const PRESETS: [Preset, ...Preset[]] = [
  { name: "Anthropic", provider: "anthropic", baseUrl: "https://api.anthropic.com" },
  { name: "OpenAI", provider: "openai", baseUrl: "https://api.openai.com/v1" },
  { name: "Ollama", provider: "openai-compatible", baseUrl: "http://localhost:11434/v1" },
  { name: "llama.cpp", provider: "openai-compatible", baseUrl: "http://localhost:8080/v1" },
  { name: "vLLM", provider: "openai-compatible", baseUrl: "http://localhost:8000/v1" },
  { name: "OpenRouter", provider: "openai-compatible", baseUrl: "https://openrouter.ai/api/v1" },
  { name: "Mistral", provider: "openai-compatible", baseUrl: "https://api.mistral.ai/v1" },
  { name: "DeepSeek", provider: "openai-compatible", baseUrl: "https://api.deepseek.com/v1" },
  { name: "Another compatible server", provider: "openai-compatible", baseUrl: "" },
];

/** Offered while a person types; any other name works too. */
export const SUGGESTED_MODELS = [
  "anthropic:claude-sonnet-4-5",
  "anthropic:claude-opus-4-5",
  "anthropic:claude-haiku-4-5",
  "openai:gpt-5",
  "openai:gpt-5-mini",
];
