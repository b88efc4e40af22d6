import { chatProtocol } from "../chat-protocol";
import { refuseImages } from "../images";
import { messagesProtocol } from "../messages-protocol";
import { openAiError } from "../protocol";
import type { ImitatedProvider, Rule } from "../provider-server";
import { responsesProtocol } from "../responses-protocol";

const images: Rule = { name: "images", source: "every provider", check: ({ request }) => refuseImages(request.images) };

/** A server that takes any well-formed request. `address` follows the prefix in the address that a person gives. */
export function lenient(maker: string, address = ""): ImitatedProvider {
  return {
    maker,
    open: ({ url, apiKey, catalogue }) => ({
      access: () => ({ apiKey, baseUrl: url + address }),
      refuseCredential: ({ headers }) =>
        [headers["x-api-key"], headers["api-key"], headers.authorization?.replace("Bearer ", "")].includes(apiKey)
          ? null
          : { status: 401, message: "Incorrect API key provided" },
      calls: [
        { path: /\/chat\/completions$/, protocol: chatProtocol, rules: [images] },
        { path: /\/responses$/, protocol: responsesProtocol, rules: [images] },
        { path: /\/messages$/, protocol: messagesProtocol, rules: [images], error: messagesProtocol.error },
      ],
      pages: [
        {
          method: "GET",
          path: /\/models$/,
          answer: () => ({
            json: { object: "list", data: catalogue.current.map(({ name }) => ({ id: name, object: "model" })) },
          }),
        },
      ],
      unknownModel: (name) => ({
        status: 404,
        message: `The model \`${name}\` does not exist`,
        code: "model_not_found",
      }),
      error: openAiError,
    }),
  };
}
