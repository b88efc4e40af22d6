import { withAgentRoutes } from "./agent-routes";
import { azure } from "./azure";
import { compatible } from "./compatible";
import { deepSeek } from "./deepseek";
import { llamaCpp } from "./llama-cpp";
import { mistral } from "./mistral";
import { ollama } from "./ollama";
import { openAi } from "./openai";
import { openRouter } from "./openrouter";
import { vllm } from "./vllm";

const UNDER_V1 = { messages: /^\/v1\/messages$/, responses: /^\/v1\/responses$/ };
/** https://api-docs.deepseek.com/guides/anthropic_api, and @anthropic-ai/foundry-sdk, src/client.ts. */
const UNDER_ANTHROPIC = { messages: /^\/anthropic\/v1\/messages$/, takesAnthropicKey: true } as const;

/** The providers that speak OpenAI's protocols. */
export const OPENAI_FAMILY = {
  openai: openAi,
  azure: withAgentRoutes(azure, UNDER_ANTHROPIC),
  mistral,
  deepseek: withAgentRoutes(deepSeek, { ...UNDER_ANTHROPIC, responses: /^\/responses$/ }),
  openrouter: withAgentRoutes(openRouter, { messages: /^\/api\/v1\/messages$/, responses: /^\/api\/v1\/responses$/ }),
  ollama: withAgentRoutes(ollama, UNDER_V1),
  "llama-cpp": withAgentRoutes(llamaCpp, UNDER_V1),
  vllm: withAgentRoutes(vllm, UNDER_V1),
  "openai-compatible": withAgentRoutes(compatible, { ...UNDER_V1, takesAnthropicKey: true }),
};
