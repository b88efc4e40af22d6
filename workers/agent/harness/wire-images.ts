import { createHash } from "node:crypto";
import { CANNOT_SEE } from "../images/refused-images";
import type { WireRequest } from "./wire-request";

/** For each protocol, the type of a part that holds an image, and the type of one that holds text. */
const TEXT_TYPES = new Map<unknown, string>([
  ["image", "text"],
  ["input_image", "input_text"],
  ["image_url", "text"],
]);

type Item = Record<string, unknown> | null;

/** The request with a note in place of each image that `isWithheld`, which is given the image's hash. */
export function withholdImages(request: WireRequest, isWithheld: (hash: string) => boolean): WireRequest {
  const visit = (items: unknown): unknown => {
    if (!Array.isArray(items)) return items;
    return items.map((item: Item) => {
      if (typeof item !== "object" || item === null) return item;
      const type = TEXT_TYPES.get(item.type);
      if (!type) return { ...item, content: visit(item.content), output: visit(item.output) };
      const hash = createHash("sha256").update(JSON.stringify(item.source ?? item.image_url ?? item));
      return isWithheld(hash.digest("hex")) ? { type, text: `[${CANNOT_SEE}]` } : item;
    });
  };
  return { ...request, messages: visit(request.messages), input: visit(request.input) } as WireRequest;
}

/** The hash of each image in the request. */
export function imageHashes(request: WireRequest): string[] {
  const hashes: string[] = [];
  withholdImages(request, (hash) => hashes.push(hash) > 0);
  return hashes;
}
