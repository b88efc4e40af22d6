import { azure } from "./azure";
import { compatible } from "./compatible";
import { deepSeek } from "./deepseek";
import { llamaCpp } from "./llama-cpp";
import { mistral } from "./mistral";
import { ollama } from "./ollama";
import { openAi } from "./openai";
import { openRouter } from "./openrouter";
import { vllm } from "./vllm";

/** The providers that speak OpenAI's protocols. */
export const OPENAI_FAMILY = {
  openai: openAi,
  azure,
  mistral,
  deepseek: deepSeek,
  openrouter: openRouter,
  ollama,
  "llama-cpp": llamaCpp,
  vllm,
  "openai-compatible": compatible,
};
