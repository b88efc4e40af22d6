import { TRPCClientError } from "@trpc/client";
import type { Card } from "@/server/core/chat/chat";
import { MillwrightError } from "@/server/core/errors";
import { type Client, withClient } from "../runs/client";
import { plain } from "../runs/terminal";
import { followChat } from "./follow-chat";
import { isTerminal, openKeyboard } from "./keyboard";
import { Screen } from "./screen";

const NEEDS_A_PERSON = 2;
const VERDICTS = new Map([
  ["y", true],
  ["yes", true],
  ["n", false],
  ["no", false],
]);

interface ChatPlace {
  chatId: string | null;
  screen: Screen;
}

/** Whatever is not an answer to the card is the server's to read: a command, or a message. */
async function take(client: Client, place: ChatPlace, card: Card | null, text: string): Promise<void> {
  const { chatId } = place;
  const approve = VERDICTS.get(text.trim().toLowerCase());
  if (chatId && card && approve !== undefined) return client.chats.decide.mutate({ chatId, card: card.id, approve });
  const { chatId: next, notice, view } = await client.chats.send.mutate({ chatId, text });
  place.chatId = next;
  if (view) place.screen.clear();
  if (view === "open") place.screen = new Screen();
  if (notice) place.screen.print(plain(notice));
  place.screen.typed = isTerminal() ? text.trim() : null;
}

async function converse(client: Client, place: ChatPlace): Promise<number> {
  const keyboard = openKeyboard();
  let exitCode = 0;
  let hasSent = false;
  for (;;) {
    const { chatId, screen } = place;
    const turn = chatId ? await followChat({ client, chatId, screen, keyboard }) : { card: null };
    if ("exitCode" in turn) return turn.exitCode;
    const { card } = turn;
    if (hasSent && screen.failed && !isTerminal()) exitCode = 1;
    // Only a person at a terminal has seen a card before they answer it.
    if (card && !isTerminal()) {
      console.error("This card waits for a person, at a terminal or in the browser.");
      return NEEDS_A_PERSON;
    }
    if (isTerminal()) console.log();
    const line = await keyboard.ask(card ? "Approve? y, n, or say what to change > " : "> ");
    if (typeof line !== "string") return line.exitCode || exitCode;
    if (!line.trim()) continue;
    hasSent = true;
    await take(client, place, card, line).catch((error) => {
      if (!(error instanceof TRPCClientError) || !error.data || error.data.code === "INTERNAL_SERVER_ERROR")
        throw error;
      console.error(plain(error.message));
      if (!isTerminal()) exitCode = 1;
    });
  }
}

export function chat({ resume }: { resume?: string | true }): Promise<void> {
  return withClient({ worker: true }, async (client) => {
    // The list is read even without --resume, so that someone who may not use the builder is told at once.
    const [latest] = await client.chats.list.query();
    if (resume === true && !latest)
      throw new MillwrightError("not-found", "You have no conversation to resume. Start one with `millwright chat`.");
    const place = { chatId: (resume === true ? latest?.id : resume) ?? null, screen: new Screen() };
    if (isTerminal()) console.log("Describe an agent, or ask to run one. /help lists the commands, and Ctrl+D leaves.");
    process.exitCode = await converse(client, place);
    if (place.chatId) console.error(`\nTo carry on: millwright chat --resume ${place.chatId}`);
  });
}
