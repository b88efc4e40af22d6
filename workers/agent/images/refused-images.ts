import type { Image, Turn } from "@/server/core/agents/turn";
import { answeredTurns } from "../conversation";
import { imagesIn } from "./fit-images";

export const CANNOT_SEE =
  "You cannot see this image: your model does not take images, or its server refused this one. Do not guess what it shows. Work from the text, and say in your answer that you did not see it.";

/** For a reply's turn. The evidence must know which images of the results just before it the model was not sent. */
export function noteUnsent(turns: readonly Turn[], wasSent: (image: Image) => boolean): { unsentImages?: string[] } {
  const unsent = imagesIn(turns.slice(answeredTurns(turns).length)).filter((image) => !wasSent(image));
  return unsent.length > 0 ? { unsentImages: unsent.map(({ name }) => name) } : {};
}
