import { chatProtocol } from "../chat-protocol";
import { refuseImages } from "../images";
import type { ImitatedProvider, Rule } from "../provider-server";
import { CHAT_RULES } from "./chat-rules";
import { detailedError } from "./openai";
import { createdAt, modelsPage, needsKey } from "./openai-style";

const images: Rule = {
  name: "images",
  source: "an assumption: the strictest of the providers that such a server may stand in front of",
  check: ({ request, model }) =>
    request.images.length > 0 && !model.seesImages
      ? "This model does not support image input."
      : refuseImages(request.images),
};

/** A server that follows OpenAI's chat completions and no more: it has no cache, and lists only names. */
export const compatible: ImitatedProvider = {
  maker: "scripted",
  open: ({ url, apiKey, catalogue }) => ({
    access: () => ({ apiKey, baseUrl: `${url}/v1` }),
    refuseCredential: needsKey(apiKey, "Incorrect API key provided", "invalid_api_key"),
    calls: [{ path: /^\/v1\/chat\/completions$/, protocol: chatProtocol, rules: [...CHAT_RULES, images] }],
    pages: [
      modelsPage(/^\/v1\/models$/, catalogue.current, (model) => ({
        created: createdAt(model),
        owned_by: model.maker,
      })),
    ],
    unknownModel: (name) => ({ status: 404, message: `The model \`${name}\` does not exist`, code: "model_not_found" }),
    error: detailedError,
  }),
};
