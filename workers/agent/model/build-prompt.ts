import { createHash } from "node:crypto";
import type { LanguageModelV3Message as Message, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { ReplyTurn, ResultTurn, Turn } from "@/server/core/agents/turn";
import { isFields } from "@/server/core/edit/plain-values";
import { liveTurns, systemOf } from "../conversation";
import type { Model } from "./open-model";

type AssistantPart = Extract<Message, { role: "assistant" }>["content"][number];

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

/** Not every protocol has a place for images in a tool's result, but each has one in a user's message. */
function screenshotsMessage(images: NonNullable<ResultTurn["images"]>): Message {
  const label = `<screenshots>From the tool, in order: ${images.map(({ name }) => name).join(", ")}</screenshots>`;
  const files = images.map(({ base64 }) => ({ type: "file", mediaType: "image/png", data: base64 }) as const);
  return { role: "user", content: [{ type: "text", text: label }, ...files] };
}

/** The same turns always give the same messages, so each request starts with the one before it. */
export function buildPrompt(turns: readonly Turn[], promptId: string, model: Model): Message[] {
  const beforeCompaction = new Set(turns.slice(0, turns.findLastIndex((turn) => turn.kind === "compaction") + 1));
  const messages: Message[] = [{ role: "system", content: systemOf(turns) ?? "" }];
  const live = liveTurns(turns, promptId);
  let images: NonNullable<ResultTurn["images"]> = [];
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
      const content = assistantParts(turn, { isOwn, isIntact: !beforeCompaction.has(turn) });
      if (content.every(({ type }) => type === "reasoning")) content.push({ type: "text", text: "(no reply)" });
      messages.push({ role: "assistant", content });
    }
    if (turn.kind === "result") {
      const toolCallId = isOwn ? turn.callId : portableId(turn.callId);
      const output = { type: turn.isError ? "error-text" : "text", value: turn.output } as const;
      messages.push({ role: "tool", content: [{ type: "tool-result", toolCallId, toolName: turn.tool, output }] });
      if (model.seesImages) images.push(...(turn.images ?? []));
      if (images.length > 0 && live[index + 1]?.kind !== "result") {
        messages.push(screenshotsMessage(images));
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
