import { createHash } from "node:crypto";
import type { LanguageModelV3Message as Message } from "@ai-sdk/provider";
import { originOf, userMessage } from "./build-prompt";
import type { Dialect } from "./dialects/dialect";

type AssistantMessage = Extract<Message, { role: "assistant" }>;

/** It ends the model's turn, after which no provider asks for the reasoning of that turn. */
const NEW_TURN = userMessage("<reminder>Carry on from here.</reminder>");

/** The hash of a request's start, with more messages after it. */
export function extendHash(start: string, messages: readonly Message[]): string {
  return messages.reduce((before, { role, content }) => {
    const hash = createHash("sha256").update(before + role);
    for (const part of [content].flat()) {
      const isBytes = typeof part === "object" && part.type === "file" && part.data instanceof Uint8Array;
      hash.update(isBytes ? (part.data as Uint8Array) : JSON.stringify(part));
    }
    return hash.digest("hex").slice(0, 32);
  }, start);
}

/** Signatures ride on calls and text too. */
function withoutReasoning({ content }: AssistantMessage, { foreignCall }: Dialect): AssistantMessage["content"] {
  const firstCall = content.find(({ type }) => type === "tool-call");
  return content
    .filter(({ type }) => type !== "reasoning")
    .map((part) => ({ ...part, providerOptions: part === firstCall ? foreignCall : undefined }));
}

/**
 * The messages with only the reasoning that the provider will take back: this model's own, and where reasoning is
 * bound, only after the very request that it answered. `start` is a hash of what comes before the messages, such as
 * the tools. A changed instruction, a compaction and a dropped image all show in the hash, so none needs a rule.
 */
export function keepReasoning(
  prompt: readonly Message[],
  dialect: Dialect,
  start: string,
): { messages: Message[]; prefix?: string } {
  const messages: Message[] = [];
  let prefix = start;
  let lacksReasoning = false;
  const add = (more: Message[]): void => {
    messages.push(...more);
    if (dialect.bindsReasoning) prefix = extendHash(prefix, more);
  };
  const newTurn = (): Message[] => (lacksReasoning && messages.at(-1)?.role === "tool" ? [NEW_TURN] : []);

  for (const message of prompt) {
    if (message.role !== "assistant") {
      add([message]);
      continue;
    }
    const origin = originOf(message);
    const isStale = origin && dialect.bindsReasoning && origin.prefix !== extendHash(prefix, newTurn());
    const isKept = !origin?.isForeign && !isStale && !dialect.refusesReasoning;
    // The request that this reply answered ended so, and later ones must start with it.
    if (isKept) add(newTurn());
    add([{ role: "assistant", content: isKept ? message.content : withoutReasoning(message, dialect) }]);
    lacksReasoning = !isKept && dialect.needsReasoningToGoOn === true;
  }
  add(newTurn());
  return { messages, prefix: dialect.bindsReasoning ? prefix : undefined };
}
