import type { LanguageModelV3, LanguageModelV3CallOptions } from "@ai-sdk/provider";

type Body = Record<string, unknown>;
/** Changes a request's body in place. */
type Amend = (body: Body, call: LanguageModelV3CallOptions) => void;

/** A client whose requests get what its package has no option for, or decides by the model's name. */
export function amending(
  create: (send: typeof fetch) => LanguageModelV3,
  send: typeof fetch,
  amend: Amend,
): LanguageModelV3 {
  const clientFor = (call: LanguageModelV3CallOptions): LanguageModelV3 =>
    create((url, init) => {
      const body = JSON.parse(String(init?.body));
      amend(body, call);
      return send(url, { ...init, body: JSON.stringify(body) });
    });
  const { specificationVersion, provider, modelId } = create(send);
  return {
    specificationVersion,
    provider,
    modelId,
    supportedUrls: {},
    doGenerate: (call) => clientFor(call).doGenerate(call),
    doStream: (call) => clientFor(call).doStream(call),
  };
}

/** While it thinks, DeepSeek wants the reasoning of every earlier reply, if only an empty one. */
export const sendAllReasoning: Amend = (body, { prompt }) => {
  const replies = prompt.filter((message) => message.role === "assistant");
  const sent = (body.messages as Body[]).filter(({ role }) => role === "assistant");
  for (const [index, message] of sent.entries()) {
    const parts = replies[index]?.content ?? [];
    message.reasoning_content = parts.map((part) => (part.type === "reasoning" ? part.text : "")).join("");
  }
};

/** Ollama reads earlier reasoning under another name than the others. */
export function renameReasoning(body: Body): Body {
  const messages = (body.messages as Body[]).map(({ reasoning_content: reasoning, ...rest }) => ({
    ...rest,
    reasoning,
  }));
  return { ...body, messages };
}

/** Gemini's `parameters` takes only a part of JSON Schema, with no open objects and only text in an `enum`. */
export const sendWholeSchemas: Amend = (body, { tools = [] }) => {
  const functionDeclarations = tools.flatMap((tool) =>
    tool.type === "function"
      ? { name: tool.name, description: tool.description, parametersJsonSchema: tool.inputSchema }
      : [],
  );
  if (functionDeclarations.length > 0) body.tools = [{ functionDeclarations }];
};

/** Mistral caches only what comes with a key. */
export const sendCacheKey: Amend = (body, { providerOptions }) => {
  body.prompt_cache_key = providerOptions?.mistral?.promptCacheKey;
};
