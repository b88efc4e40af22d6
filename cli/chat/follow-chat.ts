import type { Card } from "@/server/core/chat/chat";
import type { ChatUpdate } from "@/server/core/chat/transcript";
import type { Client } from "../runs/client";
import type { Keyboard, Leave } from "./keyboard";
import type { Screen } from "./screen";

/** Shows what is new until it is the person's turn, and gives the card that waits, if any. Ctrl+C stops the work. */
export async function followChat(options: {
  client: Client;
  chatId: string;
  screen: Screen;
  keyboard: Keyboard;
}): Promise<{ card: Card | null } | Leave> {
  const { client, chatId, screen, keyboard } = options;
  const cleanUps: (() => void)[] = [];
  let stopping = false;
  try {
    return await new Promise((resolve, reject) => {
      function interrupt(): void {
        // A second Ctrl+C leaves, as the instance may not be answering.
        if (stopping) resolve({ exitCode: 130 });
        else client.chats.stop.mutate({ chatId }).catch(reject);
        stopping = true;
      }
      function onData(update: ChatUpdate): void {
        screen.show(update);
        if (!update.standing.busy) resolve(update.standing);
      }
      const release = keyboard.whileBusy({ interrupt, end: () => resolve({ exitCode: 0 }) });
      const subscription = client.chats.watch.subscribe({ chatId }, { onData, onError: reject });
      cleanUps.push(release, () => subscription.unsubscribe());
    });
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}
