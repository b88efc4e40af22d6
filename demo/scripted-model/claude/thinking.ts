import { createHash } from "node:crypto";
import type { ListedModel } from "../catalogue";
import { sign } from "../signatures";
import { isThinking, type MessagesBody, type PlacedBlock, placedBlocks, systemBlocks, unmarked } from "./messages-body";

/** What a signature records, each as a short digest. */
type Binding = [model: string, conversation: string, previousBlock: string];

const DIGEST_LENGTH = 8;

function digest(value: string): string {
  return createHash("sha1").update(value).digest("base64url").slice(0, DIGEST_LENGTH);
}

/** The comparison ignores the order of keys, and space around a text. */
function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  const field = ([key, inner]: [string, unknown]): string =>
    `${key}:${canonical(key === "text" && typeof inner === "string" ? inner.trim() : inner)}`;
  return `{${Object.entries(value).map(field).sort()}}`;
}

/** Each thinking block with the digest of what came before it, and that of the whole conversation. */
function walk(body: MessagesBody): { thoughts: (PlacedBlock & { before: string })[]; whole: string } {
  const tools = (body.tools ?? []).filter((tool) => !tool.defer_loading).map((tool) => canonical(unmarked(tool)));
  const running = createHash("sha1").update(canonical([tools.sort(), systemBlocks(body).map(unmarked)]));
  const soFar = (): string => running.copy().digest("base64url").slice(0, DIGEST_LENGTH);
  const thoughts = placedBlocks(body).flatMap((placed) => {
    if (isThinking(placed.block)) return [{ ...placed, before: soFar() }];
    running.update(placed.role + canonical(unmarked(placed.block)));
    return [];
  });
  return { thoughts, whole: soFar() };
}

function signatureOf(text: string, binding: Binding): string {
  return sign("claude", text, binding) + binding.join("");
}

function bindingOf(signature = ""): Binding {
  const field = (fromEnd: number): string => signature.slice(-fromEnd * DIGEST_LENGTH).slice(0, DIGEST_LENGTH);
  return [field(3), field(2), field(1)];
}

export function isThinkingOn({ thinking }: MessagesBody, model: ListedModel): boolean {
  return Boolean(model.alwaysThinks) || thinking?.type === "enabled" || thinking?.type === "adaptive";
}

/** The block that a reply starts with. Newer models leave its text out unless they are asked for it. */
export function thinkingBlock(
  reasoning: string,
  body: MessagesBody,
  model: ListedModel,
): { thinking: string; signature: string } {
  const display = body.thinking?.display ?? (model.thinking === "effort" ? "omitted" : "summarized");
  const thinking = display === "omitted" ? "" : reasoning;
  const { thoughts, whole } = walk(body);
  const own = digest(model.name);
  const previous = thoughts.findLast(({ block }) => bindingOf(block.signature)[0] === own);
  return { thinking, signature: signatureOf(thinking, [own, whole, digest(previous?.block.signature ?? "")]) };
}

export function forgedThinking(body: MessagesBody): PlacedBlock | undefined {
  return placedBlocks(body).find(
    ({ block }) =>
      isThinking(block) && block.signature !== signatureOf(block.thinking ?? "", bindingOf(block.signature)),
  );
}

/** Another model's blocks are dropped unchecked. The oldest may be left out, but none from between two others. */
export function staleThinking(body: MessagesBody, model: ListedModel): PlacedBlock | undefined {
  if (!placedBlocks(body).some(({ block }) => isThinking(block))) return;
  const own = digest(model.name);
  const readable = walk(body).thoughts.filter(({ block }) => bindingOf(block.signature)[0] === own);
  return readable.find(({ block, before }, index) => {
    const [, conversation, previous] = bindingOf(block.signature);
    return conversation !== before || (index > 0 && previous !== digest(readable[index - 1]?.block.signature ?? ""));
  });
}
