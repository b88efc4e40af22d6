import type { Chat, ChatEvent } from "@/server/core/chat/chat";
import { replay } from "@/server/core/chat/evolve-chat";
import { type ChatEntry, type ChatUpdate, contentOf, standingOf } from "@/server/core/chat/transcript";
import { eventPages } from "@/server/platform/log/read-events";
import { type LoggedEvent, runStream } from "@/server/platform/log/streams";
import { type Watch, whenWoken } from "@/server/platform/log/wait-for";
import { type LiveText, watchLive, watchStream } from "@/server/platform/log/watch";

/** The whole conversation so far, and then what happens in it. */
export async function* streamChat(chatId: string, signal: AbortSignal | undefined): AsyncGenerator<ChatUpdate> {
  const stream = runStream(chatId);
  const unsent: LiveText[] = [];
  const watchText: Watch = (wake) => watchLive(chatId, (live) => unsent.push(live) && wake());
  let chat: Chat | null = null;
  let after = 0;
  let index = 0;
  for await (const _ of whenWoken(signal, (wake) => watchStream(stream, wake), watchText)) {
    // Taken before the log is read, which is then sure to hold the calls that they belong to.
    const texts = unsent.splice(0);
    const entries: ChatEntry[] = [];
    for await (const page of eventPages({ stream, after })) {
      for (const event of page as (ChatEvent & LoggedEvent)[]) {
        chat = replay(chat, [event]);
        after = event.seq;
        entries.push(...contentOf(event, chat).map((content) => ({ ...content, index: index++ })));
      }
    }
    const standing = standingOf(chat as Chat);
    const text = texts.map((live) => (live.gate === standing.busy?.call ? live.text : "")).join("");
    yield { entries, standing, text };
  }
}
