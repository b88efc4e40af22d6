import { apiRoot, type ModelEndpoint, providerOf } from "@/server/core/models/endpoint";
import type { Provider } from "@/server/core/models/providers";

/** What an outside agent may speak to the gateway, which does not translate between them. */
export const WIRE_PROTOCOLS = {
  messages: { title: "Messages", path: "/messages", keyHeader: "x-api-key", outputField: "max_tokens" },
  responses: { title: "Responses", path: "/responses", keyHeader: "authorization", outputField: "max_output_tokens" },
  chat: { title: "chat completions", path: "/chat/completions", keyHeader: "authorization", outputField: "max_tokens" },
};
export type WireProtocol = keyof typeof WIRE_PROTOCOLS;

/** How a provider's way of serving a protocol differs from the usual one. */
interface Served {
  /** From the root of the provider's own API. */
  root?(own: string): string;
  keyHeader?: string;
  outputField?: string;
  /** It counts a streamed reply's tokens unasked, and refuses the field that asks. */
  countsUnasked?: true;
}

export interface WireRoute extends Pick<Served, "countsUnasked"> {
  protocol: WireProtocol;
  url: string;
  keyHeader: string;
  /** The field of a request that limits its reply. */
  outputField: string;
}

const BEARER = { keyHeader: "authorization" };
const OPENAI_CHAT = { outputField: "max_completion_tokens" };

/** Under `openai-compatible`, the address that a person gave may be that of the Messages API already. */
function underAnthropic(own: string): string {
  return own.replace(/(\/anthropic)?(\/openai)?(\/v1)?$/, "/anthropic/v1");
}

/** Bedrock and Vertex serve none at the address, and with the names, that their connections have. */
const SERVED: Record<Provider, Partial<Record<WireProtocol, Served>>> = {
  anthropic: { messages: {}, chat: {} },
  openai: { responses: {}, chat: OPENAI_CHAT },
  google: { chat: { root: (own) => `${own}/openai` } },
  bedrock: {},
  vertex: {},
  azure: {
    messages: { root: underAnthropic },
    responses: { keyHeader: "api-key" },
    chat: { ...OPENAI_CHAT, keyHeader: "api-key" },
  },
  mistral: { chat: { countsUnasked: true } },
  deepseek: { messages: { root: underAnthropic }, responses: {}, chat: {} },
  openrouter: { messages: BEARER, responses: {}, chat: {} },
  ollama: { messages: BEARER, responses: {}, chat: {} },
  "llama-cpp": { messages: BEARER, responses: {}, chat: {} },
  vllm: { messages: BEARER, responses: {}, chat: {} },
  "openai-compatible": { messages: {}, responses: {}, chat: {} },
};

export function providersServing(protocol: WireProtocol): Provider[] {
  return (Object.keys(SERVED) as Provider[]).filter((provider) => SERVED[provider][protocol]);
}

/** Where and how a request in this protocol reaches the model. Null where its provider does not serve it. */
export function wireRoute(access: ModelEndpoint, protocol: WireProtocol): WireRoute | null {
  const served = SERVED[providerOf(access)][protocol];
  if (!served) return null;
  const { path, keyHeader, outputField } = WIRE_PROTOCOLS[protocol];
  const { root = (own) => own, ...differences } = served;
  const url = root(apiRoot(access)) + path;
  return { protocol, url, keyHeader, outputField, ...differences };
}
