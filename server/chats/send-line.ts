import { CHAT_LIMITS } from "@/server/core/chat/chat";
import { say } from "@/server/core/chat/chat-acts";
import { MillwrightError } from "@/server/core/errors";
import { storable } from "@/server/core/text/storable";
import { type ChatAccess, changeChat, checkCanWork } from "./change-chat";
import { type ChatAnswer, runSlashCommand } from "./slash-commands";

/** Takes whatever a person typed, in the browser or the terminal: a command, or a message for the builder. */
export async function sendLine({ text: typed, ...access }: ChatAccess & { text: string }): Promise<ChatAnswer> {
  if (typed.length > CHAT_LIMITS.messageCharacters) {
    const limit = CHAT_LIMITS.messageCharacters.toLocaleString("en-US");
    throw new MillwrightError("invalid", `A message has at most ${limit} characters. Shorten it, or send it in parts.`);
  }
  const text = storable(typed).replace(/\r\n?/g, "\n").trim();
  if (!text) throw new MillwrightError("invalid", "The message is empty. Describe an agent, or type /help.");
  const answer = await runSlashCommand(access, text);
  if (answer) return answer;
  await checkCanWork();
  return { chatId: await changeChat(access, (chat) => say(chat, { text, by: access.actor })) };
}
