import type { CallFailure } from "../model/classify-failure";

export const CANNOT_SEE =
  "You cannot see this image: your model does not take images, or its server refused this one. Do not guess what it shows. Work from the text, and say in your answer that you did not see it.";

/** llama.cpp and Ollama answer 500, as in an outage, when a model that cannot see is sent an image. */
const ABOUT_IMAGES = /image|vision|multimodal/i;

/**
 * Whether the same request may pass without its images. No table says which models can see, since any can be behind a
 * compatible server, so the server's refusal is what tells.
 */
export function mayBeOverImages(stop: CallFailure | { kind: "budget-spent" } | null): boolean {
  if (stop?.kind === "unavailable") return ABOUT_IMAGES.test(stop.reason.slice(stop.reason.indexOf("(")));
  return stop?.kind === "refused" || stop?.kind === "overflow";
}
