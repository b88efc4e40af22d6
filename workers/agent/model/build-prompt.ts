import { createHash } from "node:crypto";
import type { LanguageModelV3Message as Message, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { type Image, mediaTypeOf, type ReplyTurn, type Turn } from "@/server/core/agents/turn";
import { isFields } from "@/server/core/edit/plain-values";
import { liveTurns, systemOf } from "../conversation";
import { imagesIn } from "../images/fit-images";
import { CANNOT_SEE } from "../images/refused-images";
import type { Model } from "./open-model";

type AssistantPart = Extract<Message, { role: "assistant" }>["content"][number];

const MAX_IMAGES = 20;
const DROPPED_AT_ONCE = 10;
const DROPPED = "This image is no longer shown, to make room for later ones. To see it, call the tool again.";
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

export function userMessage(text: string): Message {
  return { role: "user", content: [{ type: "text", text }] };
}

/** Nine letters and digits is the one shape of id that every provider takes. */
export function portableId(id: string): string {
  return createHash("sha256").update(id).digest("hex").slice(0, 9);
}

/** Reasoning is signed for one model and the conversation before it, so it goes back only if both are unchanged. */
function assistantParts(turn: ReplyTurn, { isOwn, isIntact }: { isOwn: boolean; isIntact: boolean }): AssistantPart[] {
  return turn.parts.flatMap((part): AssistantPart[] => {
    const providerOptions = isOwn ? (part.providerOptions as SharedV3ProviderOptions | undefined) : undefined;
    if (part.type === "call") {
      const toolCallId = isOwn ? part.id : portableId(part.id);
      const toolName = part.tool.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
      return [
        { type: "tool-call", toolCallId, toolName, input: isFields(part.input) ? part.input : {}, providerOptions },
      ];
    }
    if (part.type === "text") return part.text.trim() ? [{ type: "text", text: part.text, providerOptions }] : [];
    return isOwn && isIntact ? [{ type: "reasoning", text: part.text, providerOptions }] : [];
  });
}

/** How many of the oldest images a request leaves out. They go in batches, so that a provider's cache mostly holds. */
function countDropped(images: number): number {
  return Math.max(Math.ceil((images - MAX_IMAGES) / DROPPED_AT_ONCE), 0) * DROPPED_AT_ONCE;
}

/** The images that a request with these turns holds. */
export function sentImages(live: readonly Turn[], { refusedImages }: Model): Image[] {
  const images = imagesIn(live);
  return images.slice(countDropped(images.length)).filter((image) => !refusedImages.has(image));
}

/** Not every protocol has a place for images in a tool's result, but each has one in a user's message. */
function imagesMessage(images: Image[]): Message {
  // Some servers drop images without a word.
  const label = `<screenshots>From the tool, in order: ${images.map(({ name }) => name).join(", ")}. If no image follows, you cannot see images: say so, and do not guess.</screenshots>`;
  // As bytes, so that nothing looks for secrets in them.
  const files = images.map(
    (image) => ({ type: "file", mediaType: mediaTypeOf(image), data: Buffer.from(image.base64, "base64") }) as const,
  );
  return { role: "user", content: [{ type: "text", text: label }, ...files] };
}

/** The same turns give the same messages, so each request starts with the one before it until images are dropped. */
export function buildPrompt(turns: readonly Turn[], promptId: string, model: Model): Message[] {
  const beforeCompaction = new Set(turns.slice(0, turns.findLastIndex((turn) => turn.kind === "compaction") + 1));
  const messages: Message[] = [{ role: "system", content: systemOf(turns) ?? "" }];
  const live = liveTurns(turns, promptId);
  const sent = sentImages(live, model);
  const dropped = countDropped(imagesIn(live).length);
  let imageCount = 0;
  let images: Image[] = [];
  let isOwn = true;
  for (const [index, turn] of live.entries()) {
    if (turn.kind === "prompt") messages.push(userMessage(turn.text));
    if (turn.kind === "compaction") {
      messages.push(
        userMessage(`<reminder>Your earlier steps were replaced by this summary:\n${turn.summary}</reminder>`),
      );
    }
    if (turn.kind === "reply") {
      isOwn = turn.model === model.access.id;
      const isIntact = !beforeCompaction.has(turn) && countDropped(imageCount) === dropped;
      const content = assistantParts(turn, { isOwn, isIntact });
      if (content.every(({ type }) => type === "reasoning")) content.push({ type: "text", text: "(no reply)" });
      messages.push({ role: "assistant", content });
    }
    if (turn.kind === "result") {
      const toolCallId = isOwn ? turn.callId : portableId(turn.callId);
      const notes: string[] = [];
      for (const image of turn.images ?? []) {
        imageCount++;
        if (sent.includes(image)) images.push(image);
        else notes.push(`[${image.name}: ${model.refusedImages.has(image) ? CANNOT_SEE : DROPPED}]`);
      }
      const output = { type: turn.isError ? "error-text" : "text", value: [turn.output, ...notes].join("\n") } as const;
      messages.push({ role: "tool", content: [{ type: "tool-result", toolCallId, toolName: turn.tool, output }] });
      if (images.length > 0 && live[index + 1]?.kind !== "result") {
        messages.push(imagesMessage(images));
        images = [];
      }
    }
  }
  // The end of the previous request is marked too: a provider looks back only a few blocks for a cached prefix.
  const previousEnd = messages.findLastIndex(({ role }) => role === "assistant") - 1;
  for (const message of [messages[0], messages[previousEnd], messages.at(-1)]) {
    if (message) message.providerOptions = CACHE_MARK;
  }
  return messages;
}
