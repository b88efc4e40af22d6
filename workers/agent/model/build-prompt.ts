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

export function userMessage(text: string): Message {
  return { role: "user", content: [{ type: "text", text }] };
}

/** Nine letters and digits is the one shape of id that every provider takes. */
export function portableId(id: string): string {
  return createHash("sha256").update(id).digest("hex").slice(0, 9);
}

/** A model may call a tool by a name that no provider takes back. */
function portableName(tool: string): string {
  return tool
    .replace(/[^\w-]/g, "_")
    .replace(/^(?![a-z_])/i, "_")
    .slice(0, 64);
}

/** Where a reply came from, which decides whether its reasoning is sent again. */
interface Origin {
  isForeign: boolean;
  prefix?: string;
}

export function originOf({ providerOptions }: Message): Origin | undefined {
  return providerOptions?.origin as Origin | undefined;
}

function assistantMessage(turn: ReplyTurn, isForeign: boolean): Message {
  const content = turn.parts.flatMap((part): AssistantPart[] => {
    const providerOptions = part.providerOptions as SharedV3ProviderOptions | undefined;
    if (part.type === "call") {
      const toolCallId = isForeign ? portableId(part.id) : part.id;
      const input = isFields(part.input) ? part.input : {};
      return [{ type: "tool-call", toolCallId, toolName: portableName(part.tool), input, providerOptions }];
    }
    return part.type === "text" && !part.text.trim() ? [] : [{ type: part.type, text: part.text, providerOptions }];
  });
  if (content.every(({ type }) => type === "reasoning")) content.push({ type: "text", text: "(no reply)" });
  return { role: "assistant", content, providerOptions: { origin: { isForeign, prefix: turn.prefix } } };
}

/** How many of the oldest images a request leaves out. They go in batches, so that a provider's cache mostly holds. */
function countDropped(images: number): number {
  return Math.max(Math.ceil((images - MAX_IMAGES) / DROPPED_AT_ONCE), 0) * DROPPED_AT_ONCE;
}

/** The images that a request with these turns holds. */
export function sentImages(live: readonly Turn[], { facts, refusedImages }: Model): Image[] {
  const images = facts.seesImages === false ? [] : imagesIn(live);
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
  const messages: Message[] = [{ role: "system", content: systemOf(turns) ?? "" }];
  const live = liveTurns(turns, promptId);
  const sent = sentImages(live, model);
  let images: Image[] = [];
  let isForeign = false;
  for (const [index, turn] of live.entries()) {
    if (turn.kind === "prompt") messages.push(userMessage(turn.text));
    if (turn.kind === "compaction") {
      messages.push(
        userMessage(`<reminder>Your earlier steps were replaced by this summary:\n${turn.summary}</reminder>`),
      );
    }
    if (turn.kind === "reply") {
      isForeign = turn.model !== model.access.id;
      messages.push(assistantMessage(turn, isForeign));
    }
    if (turn.kind === "result") {
      const toolCallId = isForeign ? portableId(turn.callId) : turn.callId;
      const notes: string[] = [];
      for (const image of turn.images ?? []) {
        const cannotSee = model.facts.seesImages === false || model.refusedImages.has(image);
        if (sent.includes(image)) images.push(image);
        else notes.push(`[${image.name}: ${cannotSee ? CANNOT_SEE : DROPPED}]`);
      }
      // Several providers refuse a blank result.
      const value = [turn.output.trim() ? turn.output : "[No output.]", ...notes].join("\n");
      const output = { type: turn.isError ? "error-text" : "text", value } as const;
      const toolName = portableName(turn.tool);
      messages.push({ role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] });
      if (images.length > 0 && live[index + 1]?.kind !== "result") {
        messages.push(imagesMessage(images));
        images = [];
      }
    }
  }
  return messages;
}
