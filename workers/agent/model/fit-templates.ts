import type { LanguageModelV3Message as Message } from "@ai-sdk/provider";
import { originOf, portableId } from "./build-prompt";

/** llama.cpp makes such ids, and Mistral's templates then refuse them. An id with punctuation may hold a meaning. */
const LONG_ID = /^[a-z\d]{10,}$/i;

function withShortIds(message: Message): Message {
  if (message.role !== "assistant" && message.role !== "tool") return message;
  const content = message.content.map((part) =>
    "toolCallId" in part && LONG_ID.test(part.toolCallId) ? { ...part, toolCallId: portableId(part.toolCallId) } : part,
  );
  return { ...message, content } as Message;
}

/** A server lets its model make only as many calls at once as the template can show, but another model knew no such limit. */
function withOneCallEach(prompt: readonly Message[]): Message[] {
  const heldBack = new Map<string, Message>();
  return prompt.flatMap((message): Message[] => {
    if (message.role === "tool") {
      const calls = message.content.flatMap((part) => ("toolCallId" in part && heldBack.get(part.toolCallId)) || []);
      return [...calls, message];
    }
    heldBack.clear();
    if (message.role !== "assistant" || !originOf(message)?.isForeign) return [message];
    const later = message.content.filter((part) => part.type === "tool-call").slice(1);
    for (const call of later) heldBack.set(call.toolCallId, { ...message, content: [call] });
    return [{ ...message, content: message.content.filter((part) => !later.some((call) => call === part)) }];
  });
}

/** The conversation as every maker's chat template takes it. Each result must be in a message of its own. */
export function fitTemplates(prompt: readonly Message[]): Message[] {
  return withOneCallEach(prompt).map(withShortIds);
}
