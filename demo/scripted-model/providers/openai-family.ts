import { lenient } from "./lenient";

/** The providers that speak OpenAI's protocols. */
export const OPENAI_FAMILY = {
  openai: lenient("openai", "/v1"),
  azure: lenient("openai"),
  mistral: lenient("mistral"),
  deepseek: lenient("deepseek"),
  openrouter: lenient("openai", "/api/v1"),
  ollama: lenient("library"),
  "llama-cpp": lenient("llamacpp"),
  vllm: lenient("vllm"),
  "openai-compatible": lenient("scripted", "/v1"),
};
